import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { DynamoTable } from '../../src/aws/dynamo-table.js';
import { Meter } from '../../src/aws/meter.js';
import { S3Blobs } from '../../src/aws/s3-blobs.js';
import { FileBlobs } from '../../src/local/file-blobs.js';
import { LmdbTable } from '../../src/local/lmdb-table.js';
import { MemoryBlobs } from '../../src/local/memory-blobs.js';
import { MemoryTable } from '../../src/local/memory-table.js';
import type { Store } from '../../src/storage/ports.js';
import { scan, update } from '../../src/storage/table.js';
import { startEmulators } from '../support/emulators.js';
import { scratch } from '../support/run.js';
import { times } from '../support/site.js';

const emulators = await startEmulators();
afterAll(emulators.close);

const STORES: Record<string, () => Promise<Store>> = {
  memory: async () => ({ table: new MemoryTable(), blobs: new MemoryBlobs() }),
  async embedded() {
    const folder = scratch();
    mkdirSync(folder);
    const table = new LmdbTable(join(folder, 'table.mdb'));
    onTestFinished(() => table.close());
    return { table, blobs: new FileBlobs(folder) };
  },
  async AWS() {
    const { tableName, bucketName } = await emulators.createResources();
    const { dynamodb, s3 } = emulators.clients;
    return {
      table: new DynamoTable(dynamodb, tableName, new Meter()),
      blobs: new S3Blobs(s3, bucketName, new Meter()),
    };
  },
};

const row = (sk: string, value: object = {}, version = 1, pk = 'p') => ({ pk, sk, value, version });
const keysOf = (rows: { sk: string }[]) => rows.map(({ sk }) => sk);

describe.each(Object.entries(STORES))('the %s store', (_, open) => {
  test('gives rows back in the order asked for, past the size of any batch', async () => {
    const { table } = await open();
    const rows = times(230, (i) => row(`k${i}`, { i, text: '中\ud800"', huge: 1e300, deep: [[[{ '': null }]]] }));
    await table.put(rows);
    expect(await table.get([{ pk: 'p', sk: 'absent' }, ...rows.toReversed()])).toEqual([
      undefined,
      ...rows.toReversed(),
    ]);
    await table.delete([...rows.slice(1), { pk: 'p', sk: 'absent' }]);
    expect(await table.query({ pk: 'p', limit: 10 })).toEqual([rows[0]]);
  });

  test('takes calls with nothing in them', async () => {
    const { table } = await open();
    await Promise.all([table.put([]), table.delete([])]);
    expect([await table.get([]), await table.swap([])]).toEqual([[], []]);
  });

  test('swaps only onto the version before', async () => {
    const { table } = await open();
    expect(await table.swap([row('a'), row('b', {}, 2)])).toEqual([true, false]);
    expect(await table.swap([row('a', { lost: true })])).toEqual([false]);
    expect(await table.swap([row('a', { lost: true }, 3)])).toEqual([false]);
    expect(await table.swap([row('a', { won: true }, 2)])).toEqual([true]);
    expect(await table.get([row('a'), row('b')])).toEqual([row('a', { won: true }, 2), undefined]);
  });

  test('loses no update among rivals', async () => {
    const { table } = await open();
    await Promise.all(times(8, () => update<{ n: number }>(table, row('n'), (old) => ({ n: (old?.n ?? 0) + 1 }))));
    expect(await table.get([row('n')])).toEqual([row('n', { n: 8 }, 8)]);
  });

  test('queries one partition by prefix, in byte order, from any key on', async () => {
    const { table } = await open();
    await table.put([...['f#a', 'f#Z', 'f#10', 'f#2', 'c#1', 'g#1'].map((sk) => row(sk)), row('f#0', {}, 1, 'p1')]);
    const query = async (range: object) => keysOf(await table.query({ pk: 'p', prefix: 'f#', limit: 9, ...range }));
    expect(await query({})).toEqual(['f#10', 'f#2', 'f#Z', 'f#a']);
    expect(await query({ after: 'f#2', limit: 1 })).toEqual(['f#Z']);
    expect(await query({ after: 'f#1~' })).toEqual(['f#2', 'f#Z', 'f#a']);
    expect(await query({ prefix: undefined, after: 'f#a' })).toEqual(['g#1']);
    expect(await query({ prefix: 'x' })).toEqual([]);
  });

  test('fills a query of several megabytes', async () => {
    const { table } = await open();
    await table.put(times(30, (i) => row(`k${i + 10}`, { text: 'x'.repeat(100_000) })));
    const sizes = [];
    for await (const rows of scan(table, { pk: 'p', limit: 25 })) sizes.push(rows.length);
    expect(sizes).toEqual([25, 5]);
  });

  test('lets one of several writers have a name, and reads ranges', async () => {
    const { blobs } = await open();
    const won = await Promise.all(times(4, (i) => blobs.create('c/a', Buffer.from(`writer ${i}`))));
    expect(won.filter(Boolean)).toHaveLength(1);
    expect(await blobs.create('c/a', Buffer.from('late'))).toBe(false);
    expect(String(await blobs.read('c/a'))).toBe(`writer ${won.indexOf(true)}`);
    expect(String(await blobs.read('c/a', { offset: 1, length: 4 }))).toBe('rite');
    expect(await blobs.read('c/absent')).toBeUndefined();
  });

  test('removes a folder, and none that only starts alike', async () => {
    const { blobs } = await open();
    const names = ['c/a', 'c/deep/b', 'c2/a'];
    for (const name of names) await blobs.create(name, Buffer.from('x'));
    await Promise.all([blobs.remove('c/'), blobs.remove('absent/')]);
    expect(await Promise.all(names.map((name) => blobs.read(name)))).toEqual([undefined, undefined, Buffer.from('x')]);
  });
});
