import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CreateSecretCommand, PutSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { beforeAll, describe, expect, test } from 'vitest';
import { PRODUCTS, SHOP_CRAWLER, serveTroubledShop } from '../library/troubled-shop.js';
import { clientConfig } from '../rig/account.js';
import { postCrawl } from '../rig/api.js';
import { serve } from '../support/site.js';
import { describeScraping, SCRAPER } from './assertions.js';
import { describeAudits } from './audits.js';
import { deployToMoto, type MotoStack } from './moto.js';

const SECRET = 'crawl/headers';
let stack: MotoStack;
let secrets: SecretsManagerClient;

beforeAll(async () => {
  // Hand-overs too are then among the calls that are held against the roles.
  const environment = { RIPPLECRAWL_TICKS_PER_EXECUTION: '2' };
  stack = await deployToMoto({ crawler: SCRAPER, environment, headersSecret: SECRET as never });
  secrets = new SecretsManagerClient(clientConfig(stack.endpoint));
  await secrets.send(new CreateSecretCommand({ Name: SECRET, SecretString: '{}' }));
  return stack.close;
});

describeScraping(() => stack);

test('a wrong secret fails the crawl, and a mended one reaches its origin and nothing else', async () => {
  const put = (SecretString: string) => secrets.send(new PutSecretValueCommand({ SecretId: SECRET, SecretString }));
  const [ours, theirs] = [await serve({ '/': '' }), await serve({ '/': '' })];
  await put('hunter2');
  const crawl = await postCrawl(stack.apiUrl, { seeds: [ours.url, theirs.url] });
  expect(await crawl.ended()).toMatchObject({ state: 'failed', message: expect.stringMatching(/headersSecret/) });

  await put(JSON.stringify({ [ours.origin]: { 'X-Key': 'hunter2' } }));
  await crawl.resume();
  expect((await crawl.ended()).counts.fetched).toBe(2);
  expect([ours, theirs].map((site) => site.pageHits()[0].headers['x-key'])).toEqual(['hunter2', undefined]);
  expect([...stack.calls.map(({ body }) => body), ...stack.host.logs].join()).not.toContain('hunter2');
});

describeAudits(() => stack);

describe.runIf(process.platform === 'linux' && process.arch === 'x64')('with a login and a browser', () => {
  let shopStack: MotoStack;
  beforeAll(async () => {
    const TMPDIR = mkdtempSync(join(tmpdir(), 'ripplecrawl-test-'));
    shopStack = await deployToMoto({ crawler: SHOP_CRAWLER, render: true, environment: { TMPDIR } });
    return () => shopStack.close().finally(() => rmSync(TMPDIR, { recursive: true }));
  });

  test('a shop that logs out, blocks and loads more gives every product once', async () => {
    const shop = await serveTroubledShop();
    const crawl = await postCrawl(shopStack.apiUrl, { seeds: [shop.url] });
    expect(await crawl.ended({ timeoutMs: 300_000 })).toMatchObject({ state: 'finished' });
    expect((await crawl.records()).flatMap(({ data = [] }) => data).sort()).toEqual(PRODUCTS);
    expect(Math.min(shop.seen.sessions, shop.seen.blockPages)).toBeGreaterThan(2);
  });

  test("a handler's failure names its line in the source of the bundle", async () => {
    const site = await serve({ '*': 'Hello' });
    const crawl = await postCrawl(shopStack.apiUrl, { seeds: [`${site.url}typo`], maxAttempts: 1 });
    await crawl.ended();
    expect(await crawl.records()).toMatchObject([
      { message: expect.stringMatching(/^A slip \(at .*troubled-crawler\.ts:10\)$/) },
    ]);
  });
});
