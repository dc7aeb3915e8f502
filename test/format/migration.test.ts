import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { toRow } from '../../src/aws/dynamo-table.js';
import { crawlKey, format1Partition, laneKey, laneOf } from '../../src/storage/keys.js';
import type { CrawlRow, LaneRow } from '../../src/storage/rows.js';
import { update } from '../../src/storage/table.js';
import { calm } from '../simulation/directed.js';

const { id, items, objects } = JSON.parse(readFileSync('test/fixtures/format-1/stack.json', 'utf8'));
const at = (path: string) => `https://fixture.example/${path}`;

/** The fixture, which has /c pending, in a simulation. */
async function stackOfFormat1() {
  const simulation = calm(
    new Map([
      [at('c'), { ms: 1, links: [at('d')] }],
      [at('d'), { ms: 1, links: [] }],
    ]),
  );
  const { table, blobs } = simulation.world;
  simulation.id = id;
  await table.put(items.map(toRow));
  for (const { Key, base64 } of objects)
    await blobs.create(Key.replace('ripplecrawl/', ''), Buffer.from(base64, 'base64'));
  const crawl = await update<CrawlRow>(table, crawlKey(id), () => undefined);
  simulation.world.time.now = crawl?.ended?.at ?? 0;
  return { simulation, table, lane: laneOf('fixture.example', crawl?.lanes ?? 1) };
}

const WHOLE = { reason: 'complete', counts: { fetched: 5, redirected: 1, failed: 1, skipped: 1, pending: 0 } };

test('a kill at any write of the migration loses nothing', async () => {
  for (let nth = 1, hasDied = true; hasDied; nth++) {
    const { simulation, table, lane } = await stackOfFormat1();
    let writes = 0;
    hasDied = false;
    simulation.world.onCall = (name, subject, process) => {
      if (!/put|swap|delete|create/.test(name) || (subject as unknown[]).length === 0 || ++writes !== nth) return;
      hasDied = true;
      return process.crash();
    };
    expect((await simulation.resume([], { maxPages: 9 })).status).toMatchObject(WHOLE);
    expect(await table.query({ pk: format1Partition(id, lane), limit: 1 })).toEqual([]);
  }
});

test('a crawl that is running during the deploy waits for its old fetcher, and goes on', async () => {
  const { simulation, table, lane } = await stackOfFormat1();
  const until = simulation.world.time.now + 10_000;
  await update<LaneRow>(
    table,
    laneKey(id, lane),
    (row) => row && { ...row, endedTurn: row.turn - 1, lease: { holder: 'old', until } },
  );
  await update<CrawlRow>(
    table,
    crawlKey(id),
    (row) => row && { ...row, ended: undefined, settings: { ...row.settings, maxPages: 9 } },
  );
  expect((await simulation.run()).status).toMatchObject(WHOLE);
  expect(simulation.traffic.log[0].start).toBeGreaterThan(until);
});
