import { ListObjectVersionsCommand, PutBucketVersioningCommand, S3Client } from '@aws-sdk/client-s3';
import { beforeAll, expect, test } from 'vitest';
import { clientConfig } from '../rig/account.js';
import { crawlAt, postCrawl } from '../rig/api.js';
import { textAt } from '../rig/objects.js';
import { until } from '../rig/time.js';
import { jsonLines, pathOf } from '../support/run.js';
import { linksTo, serve, startSite } from '../support/site.js';
import { describeCrawling } from './assertions.js';
import { describeAudits } from './audits.js';
import { deployToMoto, type MotoStack } from './moto.js';

const shop = await startSite({
  '/': linksTo('/kettle', '/teapot', '/tray'),
  '/kettle': '<h1>Kettle</h1><p>It costs 30.</p>',
  '/teapot': '<h1>Teapot</h1><p>It costs 20.</p>',
  '/tray': `<h1>Tray</h1><p>It costs 10.</p>`,
});
const webhook = await startSite({ '/secret': '' });

let stack: MotoStack;
beforeAll(async () => {
  const exports = [{ name: 'changes', change: ['added', 'changed', 'removed'], with: ['markdown'] }];
  const Nightly = { seeds: [shop.url], webhook: `${webhook.url}secret`, exports } as never;
  stack = await deployToMoto({ schedules: { Nightly } });
  return () => Promise.all([stack.close(), shop.close(), webhook.close()]);
});

describeCrawling(() => stack);

test('a schedule that fires twice exports what changed in between, and says so', async () => {
  async function night(nth: number) {
    const { started } = await stack.fire('Nightly');
    const { body } = await until('the webhook', () => webhook.hits[nth]);
    const event = JSON.parse(body);
    expect(event).toMatchObject({ id: started, state: 'finished', labels: { schedule: 'Nightly' } });
    expect(stack.calls.findLast(({ action }) => action === 'PutEvents')?.input.Entries[0].Detail).toBe(body);
    return { ...event, rows: jsonLines(await textAt(stack.endpoint, event.exports[0].location)) };
  }
  const first = await night(0);
  expect(first.rows).toHaveLength(4);

  shop.routes['/'] = linksTo('/kettle', '/teapot', '/cup');
  shop.routes['/kettle'] = '<h1>Kettle</h1><p>It costs 35.</p>';
  shop.routes['/cup'] = '<h1>Cup</h1><p>It costs 5.</p>';
  const { id, changes, exports, rows } = await night(1);
  const byPath = Object.fromEntries(rows.map((row) => [pathOf(row), row.change]));
  expect(byPath).toEqual({ '/': 'changed', '/kettle': 'changed', '/cup': 'added', '/tray': 'removed' });
  expect(rows.find((row) => pathOf(row) === '/kettle').markdown).toContain('It costs 35.');
  expect(changes).toEqual({ added: 1, changed: 2, removed: 1, unchanged: 1, unknown: 0 });
  expect(exports).toMatchObject([{ name: 'changes', state: 'written', written: 4 }]);
  expect((await crawlAt(stack.apiUrl, id).stored.status()).since).toBe(first.id);
  expect(stack.host.logs.join()).not.toContain('/secret');
});

test('in a versioned bucket, a deleted crawl leaves no version of its pages or its exports', async () => {
  const s3 = new S3Client(clientConfig(stack.endpoint));
  const Bucket = stack.template.one('S3::Bucket').ref;
  await s3.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: 'Enabled' } }));
  const crawl = await postCrawl(stack.apiUrl, { seeds: [(await serve({ '/': '<h1>Hello</h1>' })).url] });
  await crawl.ended();
  await crawl.export({ format: 'markdown' });
  expect(await textAt(stack.endpoint, (await crawl.exported('markdown')).location)).toContain('# Hello');

  await crawl.remove();
  await until('the crawl to go', () =>
    crawl.stored.status().then(
      () => false,
      () => true,
    ),
  );
  const { Versions = [], DeleteMarkers = [] } = await s3.send(new ListObjectVersionsCommand({ Bucket }));
  expect([...Versions, ...DeleteMarkers].filter(({ Key }) => Key?.includes(crawl.id))).toEqual([]);
});

describeAudits(() => stack);
