import { cpSync, readFileSync } from 'node:fs';
import { PutItemCommand } from '@aws-sdk/client-dynamodb';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import { expect, onTestFinished, test } from 'vitest';
import { DynamoTable } from '../../src/aws/dynamo-table.js';
import { Meter } from '../../src/aws/meter.js';
import { S3Blobs } from '../../src/aws/s3-blobs.js';
import { resumeCrawl } from '../../src/engine/loop/lifecycle.js';
import { crawl, openCrawl, type StoredCrawl as Stored } from '../../src/index.js';
import { runLoop } from '../../src/local/loop.js';
import { StoreSource } from '../../src/results/store-source.js';
import { StoredCrawl } from '../../src/results/stored-crawl.js';
import { systemClock } from '../../src/storage/ports.js';
import { startEmulators } from '../support/emulators.js';
import { pathOf, scratch } from '../support/run.js';
import { FIXTURE_SITE } from './site.js';

// Each fixture was written by the release that brought its format, with maxPages 3. Never write them again: every
// release has to open these.

const FORMATS = [1, 2];
const fixture = (format: number, name: string) => `test/fixtures/format-${format}/${name}`;

async function statesIn(stored: Stored) {
  const states = {};
  for await (const record of stored.records()) states[pathOf(record)] = `${record.depth} ${record.state}`;
  return states;
}

async function expectToOpenAndResume(open: () => Promise<Stored>, resume: () => PromiseLike<unknown>) {
  const before = {
    '/': '0 fetched',
    '/old': '1 redirected',
    '/gone': '1 failed',
    '/private': '1 skipped',
    '/a': '1 fetched',
    '/b': '2 fetched',
    '/c': '3 pending',
  };
  const stored = await open();
  expect(await statesIn(stored)).toEqual(before);
  expect(await stored.status()).toMatchObject({
    reason: 'max-pages',
    labels: { format: expect.any(String) },
    counts: { fetched: 3, pending: 1 },
  });
  const page = await stored.page('https://fixture.example/');
  expect([page?.data, page?.html]).toEqual([[{ links: 4 }], expect.stringContaining('Größe')]);
  await stored.close();

  await resume();
  const resumed = await open();
  expect(await statesIn(resumed)).toEqual({ ...before, '/c': '3 fetched', '/d': '4 fetched' });
  await resumed.close();
}

test.each(FORMATS)('a folder of format %i opens whole, and resumes', async (format) => {
  const out = scratch();
  cpSync(fixture(format, 'folder'), out, { recursive: true });
  await expectToOpenAndResume(
    () => openCrawl(out),
    () => crawl(FIXTURE_SITE, { out, resume: true, maxPages: 9 }),
  );
});

test.each(FORMATS)(
  'a folder of format %i is left as it is by reading it, and by crawling again since it',
  async (format) => {
    const since = scratch();
    cpSync(fixture(format, 'folder'), since, { recursive: true });
    const { changes } = await crawl(FIXTURE_SITE, { since, out: scratch(), maxPages: 9 });
    expect(changes).toMatchObject({ added: 2, changed: 0, removed: 0, unknown: 0 });
    expect(
      readFileSync(`${since}/ripplecrawl.mdb`).equals(readFileSync(fixture(format, 'folder/ripplecrawl.mdb'))),
    ).toBe(true);
  },
);

test.each(FORMATS)("a stack's items and objects of format %i open whole, and resume", async (format) => {
  const { clients, createResources, close } = await startEmulators();
  onTestFinished(close);
  const { tableName, bucketName } = await createResources();
  const { id, items, objects } = JSON.parse(readFileSync(fixture(format, 'stack.json'), 'utf8'));
  for (const Item of items) await clients.dynamodb.send(new PutItemCommand({ TableName: tableName, Item }));
  for (const { Key, base64 } of objects) {
    await clients.s3.send(new PutObjectCommand({ Bucket: bucketName, Key, Body: Buffer.from(base64, 'base64') }));
  }
  const table = new DynamoTable(clients.dynamodb, tableName, new Meter());
  const store = { table, blobs: new S3Blobs(clients.s3, bucketName, new Meter()), clock: systemClock };
  await expectToOpenAndResume(
    async () => new StoredCrawl(new StoreSource(store, id), async () => {}),
    () =>
      resumeCrawl(store, { id, options: { maxPages: 9 }, seeds: [] }).then(() =>
        runLoop(store, id, { hooks: FIXTURE_SITE }),
      ),
  );
});
