import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { postCrawl } from '../rig/api.js';
import { type EmulatedStack, startEmulatedStack } from '../rig/emulated-stack.js';
import type { FunctionSpec } from '../rig/lambda.js';
import { objectsAt, textAt } from '../rig/objects.js';
import { jsonReply } from '../rig/server.js';
import { StackTime, until } from '../rig/time.js';
import { randomSite } from '../support/random.js';
import { jsonLines, pathOf } from '../support/run.js';
import { linksTo, serve, startSite } from '../support/site.js';

// The synthesized state machine, with the built bundles as its handlers.

const QUICKLY = { everyMs: 100 };
let stack: EmulatedStack;

beforeAll(async () => {
  const environment = { RIPPLECRAWL_TICKS_PER_EXECUTION: '3' };
  stack = await startEmulatedStack({ crawler: 'test/aws/crawler.ts', environment }, new StackTime(4));
  return stack.close;
}, 120_000);

const executionsOf = (id: string) => stack.executions.filter(({ name }) => name.startsWith(id));
const eventsOf = (id: string) =>
  stack.events.map(({ Detail }) => JSON.parse(Detail)).filter((detail) => detail.id === id);

describe('the depth loop', () => {
  test('crawls two sites side by side, hands over, and announces each end', async () => {
    const { routes, depths } = randomSite(40, 2);
    const sites = [await serve(routes), await serve(routes)];
    const crawls = await Promise.all(
      sites.map(({ url }, i) => postCrawl(stack.apiUrl, { seeds: [url], lookAhead: 0, labels: { team: `t${i}` } })),
    );
    for (const [i, crawl] of crawls.entries()) {
      const status = await crawl.ended(QUICKLY);
      const records = await crawl.records();
      expect(Object.fromEntries(records.map((record) => [pathOf(record), record.depth]))).toEqual(depths);
      expect(records.map(({ data }) => data)).toEqual(records.map(() => ['Page']));
      expect(sites[i].pageHits()).toHaveLength(40);
      expect(status.estimatedCostUsd).toBeGreaterThan(0);
      expect(status.usage.writeUnits).toBeGreaterThanOrEqual(2 * 40);

      await until('onEnd', () => stack.host.logs.includes(`onEnd ${crawl.id} finished`), QUICKLY);
      expect(eventsOf(crawl.id)).toMatchObject([
        { state: 'finished', labels: { team: `t${i}` }, counts: { fetched: 40 } },
      ]);
      expect(executionsOf(crawl.id)[0].states).toContain('Hand over to a new execution');
    }
    const lines = stack.host.logs.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
    expect(lines.reduce((total, line) => total + (line.PagesFetched ?? 0), 0)).toBe(80);
    expect(stack.host.logs.join()).not.toContain('/page/');
  });

  test('says so when its execution is aborted, and a resume finishes the crawl', async () => {
    let isOpen = false;
    const site = await serve({ '/': linksTo('/slow'), '/slow': () => (isOpen ? linksTo() : undefined) });
    const crawl = await postCrawl(stack.apiUrl, { seeds: [site.url], timeoutMs: 300_000 });
    await until('the slow page', () => site.count('/slow'), QUICKLY);
    const execution = await until(
      'an execution',
      () => executionsOf(crawl.id).find(({ states }) => /^(Let|Sleep)/.test(states.at(-1) ?? '')),
      { everyMs: 5 },
    );
    execution?.abort();
    await stack.fire('ExecutionLost', { detail: { status: 'ABORTED', input: execution?.input } });
    expect(await crawl.stored.status()).toMatchObject({ state: 'failed', message: 'Its execution ended as ABORTED' });
    expect(eventsOf(crawl.id)).toMatchObject([{ state: 'failed' }]);

    isOpen = true;
    await crawl.resume();
    expect(await crawl.ended(QUICKLY)).toMatchObject({ state: 'finished', counts: { fetched: 2 } });

    // An announcement that a resume has overtaken is still made.
    await stack.fire('ExecutionLost', { step: 'announce', loop: { crawl: crawl.id, run: 0 } });
    expect(eventsOf(crawl.id).filter(({ state }) => state === 'failed')).toHaveLength(2);
  });

  test('outlasts a throttled Lambda', async () => {
    let refusals = 2;
    const throttle = jsonReply({ Type: 'User' }, 429, { 'x-amzn-errortype': 'TooManyRequestsException' });
    stack.layers.push(async (call, next) => (call.service === 'lambda' && refusals-- > 0 ? throttle : next(call)));
    const site = await serve({ '/': linksTo() });
    expect(await (await postCrawl(stack.apiUrl, { seeds: [site.url] })).ended(QUICKLY)).toMatchObject({
      state: 'finished',
    });
    expect(refusals).toBeLessThan(0);
  });

  test('serves a body past the payload limit through S3, and a URL with signs in it', async () => {
    const body = `<title>Big</title>${'é'.repeat(4_000_000)}`;
    const site = await startSite({ '*': { body } });
    const url = `${site.url}a+b%20c?d=e&f=%2B`;
    const crawl = await postCrawl(stack.apiUrl, { seeds: [url] });
    await crawl.ended(QUICKLY).finally(site.close);
    expect((await crawl.page(url)).body === body).toBe(true);
    expect((await crawl.stored.page(url))?.html === body).toBe(true);
  });

  test('writes an export in parts, across deadlines, before it announces the end', async () => {
    const { routes, depths } = randomSite(4, 1);
    const site = await serve(routes);
    // The step's margin is a minute, so its time is up from the start.
    const advancer = stack.host.functions.find(({ name }) => name.includes('Advancer')) as FunctionSpec;
    const { timeoutMs } = advancer;
    advancer.timeoutMs = 60_000;
    onTestFinished(() => void Object.assign(advancer, { timeoutMs }));
    const crawl = await postCrawl(stack.apiUrl, { seeds: [site.url], exports: [{ name: 'items', data: true }] });
    const [{ exports }] = await until('the event', () => eventsOf(crawl.id).length > 0 && eventsOf(crawl.id), QUICKLY);
    const location = `s3://crawls/ripplecrawl/exports/${crawl.id}/items/`;
    expect(exports).toMatchObject([{ name: 'items', state: 'written', written: 4, location }]);
    expect(exports[0].parts).toBeGreaterThan(1);
    const paths = jsonLines(await textAt(stack.endpoint, location)).map(({ pageUrl }) => pathOf({ url: pageUrl }));
    expect(paths.sort()).toEqual(Object.keys(depths).sort());

    advancer.timeoutMs = timeoutMs;
    await crawl.export({ name: 'items', format: 'csv' });
    await crawl.exported('items');
    expect(await objectsAt(stack.endpoint, location)).toMatchObject([{ name: expect.stringMatching(/\.csv$/) }]);
  });

  test('says so when an export fails, and still announces the end', async () => {
    const denial = { status: 403, body: '<Error><Code>AccessDenied</Code></Error>' };
    stack.layers.push(async (call, next) => (call.path.includes('/denied/') ? denial : next(call)));
    const site = await serve({ '/': linksTo() });
    const crawl = await postCrawl(stack.apiUrl, { seeds: [site.url], exports: [{ name: 'denied' }] });
    await until(
      'the refusal',
      () => stack.host.invocations.some(({ error }) => error?.errorType === 'AccessDenied'),
      QUICKLY,
    );
    await expect(crawl.resume()).rejects.toThrow(/export of the crawl is being written/);
    const execution = executionsOf(crawl.id).at(-1);
    execution?.abort();
    await stack.fire('ExecutionLost', { detail: { status: 'ABORTED', input: execution?.input } });
    expect(eventsOf(crawl.id)).toMatchObject([{ state: 'finished', exports: [{ name: 'denied', state: 'failed' }] }]);
  });

  test('refuses what only the owner may allow', async () => {
    for (const options of [{ allowPrivate: true }, { render: true }, { ceiling: 2e6 }]) {
      await expect(postCrawl(stack.apiUrl, { seeds: ['http://127.0.0.1:9/'], ...options })).rejects.toThrow(/owner/);
    }
  });
});
