import { gunzipSync } from 'node:zlib';
import { DynamoDBClient, paginateScan } from '@aws-sdk/client-dynamodb';
import { ListExecutionsCommand, paginateGetExecutionHistory, SFNClient } from '@aws-sdk/client-sfn';
import { describe, expect, test } from 'vitest';
import { ITEMS, shopListener } from '../../examples/shop-site.js';
import { toRow } from '../../src/aws/dynamo-table.js';
import type { UrlRow } from '../../src/storage/rows.js';
import { clientConfig } from '../rig/account.js';
import { postCrawl } from '../rig/api.js';
import { objectsAt } from '../rig/objects.js';
import type { Template } from '../rig/template.js';
import { until } from '../rig/time.js';
import { randomSite } from '../support/random.js';
import { cli, jsonLines, pathOf, resultsIn, scratch } from '../support/run.js';
import { linksTo, type Routes, serve } from '../support/site.js';

/** A stack that `cdk deploy` has put on an emulator. */
export interface Deployment {
  endpoint: string;
  apiUrl: string;
  template: Template;
  /** Where a site has to listen for the stack's functions to reach it, and the host that they then know it by. */
  sites?: { address: string; hostname: string };
}

export const SCRAPER = 'examples/scraper.ts';

const seenBy = ({ sites }: Deployment, url: string) => (sites ? url.replace(sites.address, sites.hostname) : url);

async function serveTo(stack: Deployment, routes: Routes) {
  const site = await serve(routes, stack.sites?.address);
  return { ...site, url: seenBy(stack, site.url) };
}

async function rowsOf({ endpoint, template }: Deployment, crawl: string) {
  const client = new DynamoDBClient(clientConfig(endpoint));
  const rows = [];
  for await (const { Items = [] } of paginateScan({ client }, { TableName: template.one('DynamoDB::Table').ref })) {
    rows.push(...Items.map(toRow<UrlRow>).filter(({ pk, sk }) => `${pk} ${sk}`.includes(crawl)));
  }
  return rows;
}

async function objectsOf({ endpoint, template }: Deployment, crawl: string) {
  const objects = await objectsAt(endpoint, `s3://${template.one('S3::Bucket').ref}/`);
  return objects.filter(({ name }) => name.includes(crawl));
}

/** The states that a crawl's execution entered, once it is over. */
async function historyOf({ endpoint, template }: Deployment, crawl: string) {
  const client = new SFNClient(clientConfig(endpoint));
  const list = new ListExecutionsCommand({ stateMachineArn: template.one('StepFunctions::StateMachine').ref });
  const execution = await until('the execution to end', async () =>
    (await client.send(list)).executions?.find(({ name, status }) => name?.includes(crawl) && status !== 'RUNNING'),
  );
  expect(execution?.status).toBe('SUCCEEDED');
  const states = [];
  for await (const { events = [] } of paginateGetExecutionHistory(
    { client },
    { executionArn: execution?.executionArn },
  )) {
    for (const { stateEnteredEventDetails: state } of events) {
      if (state) states.push({ name: state.name, input: JSON.parse(state.input ?? '{}') });
    }
  }
  return states;
}

/** What any deployment of the plain construct has to do. */
export function describeCrawling(deployed: () => Deployment) {
  describe('a deployed stack', () => {
    test('stores the pages of a posted crawl in S3 and its URLs in DynamoDB, and deletes both', async () => {
      const stack = deployed();
      const { routes, depths } = randomSite(30, 7);
      const site = await serveTo(stack, {
        ...routes,
        '/': `${routes['/']}${linksTo('/flaky')}`,
        '/flaky': { status: 500 },
      });
      const crawl = await postCrawl(stack.apiUrl, { seeds: [site.url], maxAttempts: 2 });
      expect(await crawl.ended()).toMatchObject({ state: 'finished', counts: { fetched: 30, failed: 1, pending: 0 } });

      const rows = await rowsOf(stack, crawl.id);
      const urls = rows.filter(({ pk }) => pk.includes('#urls#')).map(({ value }) => value);
      expect(Object.fromEntries(urls.map((url) => [pathOf(url), url.depth]))).toEqual({ ...depths, '/flaky': 1 });
      expect(urls.filter(({ failures }) => failures > 0)).toMatchObject([{ state: 'failed', failures: 2 }]);
      expect(rows.filter(({ pk }) => pk.includes('#work#'))).toEqual([]);

      const warcs = (await objectsOf(stack, crawl.id)).filter(({ name }) => name.endsWith('.warc.gz'));
      const archive = warcs.map(({ bytes }) => gunzipSync(bytes)).join('');
      for (const [path, html] of Object.entries(routes)) {
        expect(archive).toContain(`WARC-Target-URI: ${new URL(path, site.url)}\r\n`);
        expect(archive).toContain(html);
        expect(site.count(path)).toBe(1);
      }

      await crawl.remove();
      await until('the rows to go', async () => (await rowsOf(stack, crawl.id)).length === 0);
      expect(await objectsOf(stack, crawl.id)).toEqual([]);
    });

    test('opens each level in turn when there is no look-ahead', async () => {
      const stack = deployed();
      const { routes, depths } = randomSite(20, 3);
      const site = await serveTo(stack, routes);
      const crawl = await postCrawl(stack.apiUrl, { seeds: [site.url], lookAhead: 0 });
      expect((await crawl.ended()).counts.fetched).toBe(20);

      const requested = site.pageHits().map(({ path }) => depths[path]);
      expect(requested).toEqual(Object.values(depths).sort());
      const opened = (await historyOf(stack, crawl.id)).filter(({ name }) => name === 'Open the next level');
      expect(opened.map(({ input }) => input.depth)).toEqual([...new Set(requested)]);
    });

    test('is driven by the command line: crawl, status, resume and export', async () => {
      const stack = deployed();
      const { routes, depths } = randomSite(25, 11);
      const site = await serveTo(stack, routes);
      async function json(...args: (string | number)[]) {
        const { code, stdout, stderr } = await cli(...args, '--api', stack.apiUrl);
        expect(code, stderr).toBe(0);
        return args[0] === 'export' ? jsonLines(stdout) : JSON.parse(stdout);
      }
      const { id } = await json('crawl', site.url, '--max-pages', 8, '--json');
      expect(await json('status', id, '--json')).toMatchObject({ reason: 'max-pages', counts: { fetched: 8 } });
      await json('crawl', '--resume', '--out', id, '--max-pages', 100, '--json');

      const records: { url: string; depth: number; html: string }[] = await json('export', id, '--with', 'html');
      expect(Object.fromEntries(records.map((record) => [pathOf(record), record.depth]))).toEqual(depths);
      expect(Object.fromEntries(records.map((record) => [pathOf(record), record.html]))).toEqual(routes);
      expect(site.pageHits()).toHaveLength(25);
    });

    test('stops a crawl for the command line', async () => {
      const stack = deployed();
      const site = await serveTo(stack, { '*': ({ path }) => linksTo(`/${Number(path.slice(1)) + 1}`) });
      const crawl = await postCrawl(stack.apiUrl, { seeds: [site.url], delayMs: 200, maxDepth: 1000 });
      await until('the first pages', () => site.count('/1'));
      expect((await cli('stop', crawl.id, '--api', stack.apiUrl)).code).toBe(0);
      expect(await crawl.ended()).toMatchObject({ state: 'stopped', reason: 'requested' });
    });
  });
}

/** What a deployment with `SCRAPER` as its crawler module has to do. */
export function describeScraping(deployed: () => Deployment) {
  test('the scraper example emits the same data deployed as on this machine', async () => {
    const stack = deployed();
    const shop = await serve({}, stack.sites?.address);
    shop.server.removeAllListeners('request').on('request', shopListener);
    const out = scratch();
    expect((await cli('crawl', `${shop.url}list`, '--crawler', SCRAPER, '--out', out)).code).toBe(0);
    const crawl = await postCrawl(stack.apiUrl, { seeds: [seenBy(stack, `${shop.url}list`)] });
    await crawl.ended();

    const dataOf = (records: { url: string; data?: unknown[] }[]) =>
      records.map((page) => [pathOf(page), page.data]).sort();
    const records = await crawl.records();
    expect(dataOf(records)).toEqual(dataOf((await resultsIn(out)).pages));
    expect(records.flatMap(({ data }) => data ?? [])).toHaveLength(ITEMS.length);
  });
}
