import { expect, test } from 'vitest';
import { times } from '../support/site.js';
import { calm, url } from './directed.js';
import { randomRun } from './random-run.js';
import type { Sites } from './sites.js';

/** For a longer search: SIMULATION_RUNS=20000 npx vitest run simulation */
const RUNS = Number(process.env.SIMULATION_RUNS ?? 60);

test('random crawls under random faults equal a plain breadth-first search', { timeout: RUNS * 1000 }, async () => {
  const wrong: string[] = [];
  const accidents = { crashes: 0, freezes: 0 };
  for (let seed = 1; seed <= RUNS; seed++) {
    await randomRun(seed).then(
      ({ crashes, freezes }) => {
        accidents.crashes += crashes;
        accidents.freezes += freezes;
      },
      (error) => wrong.push(`seed ${seed}: ${error.message.split('\n')[0]}`),
    );
  }
  expect(wrong.slice(0, 20), `${wrong.length} of ${RUNS} runs are wrong`).toEqual([]);
  expect(accidents.crashes).toBeGreaterThan(RUNS);
  expect(accidents.freezes).toBeGreaterThan(RUNS / 10);
});

test('under a page limit, one host goes on to the next level past a slow page, and no further', async () => {
  const deeper = times(6, (i) => url(`deep${i}`));
  const simulation = calm(
    new Map([
      [url(''), { ms: 1, links: [url('slow'), url('quick')] }],
      [url('slow'), { ms: 10_000, links: [url('late')] }],
      [url('late'), { ms: 1, links: [] }],
      [url('quick'), { ms: 1, links: deeper }],
      ...deeper.map((page, i) => [page, { ms: 1, links: [url(`deepest${i}`)] }] as const),
    ]),
  );
  const { records } = await simulation.start([url('')], { maxPages: 10 });
  const { log } = simulation.traffic;
  const slowEnd = log.find((request) => request.url === url('slow'))?.end ?? 0;
  expect(log.filter((request) => request.start < slowEnd)).toHaveLength(9);
  expect(records.find((record) => record.url === url('late'))?.state).toBe('fetched');
  expect(log).toHaveLength(10);
});

test('a page that waits for a retry holds no level back', async () => {
  const simulation = calm(
    new Map([
      [url(''), { ms: 1, links: [url('flaky'), url(1)] }],
      [url('flaky'), { ms: 1, links: [], flaky: 4 }],
      ...times(5, (i) => [url(i + 1), { ms: 1, links: [url(i + 2)] }] as const),
    ]),
  );
  await simulation.start([url('')], { lookAhead: 0, maxAttempts: 5 });
  expect(simulation.traffic.log.at(-1)?.url).toBe(url('flaky'));
});

test('a page that kills its worker ends as one failure, and no other page is blamed', async () => {
  const others = times(30, url);
  const sites: Sites = new Map([
    [url(''), { ms: 1, links: [...others, url('poison')] }],
    [url('poison'), { ms: 1, links: [], poison: true }],
    ...others.map((page) => [page, { ms: 50, links: [] }] as const),
  ]);
  const { records } = await calm(sites, 2).start([url('')], { hostConcurrency: 16 });
  expect(records.filter((record) => record.state !== 'fetched')).toMatchObject([
    { url: url('poison'), reason: 'crash' },
  ]);
  expect(records).toHaveLength(32);
});

test('a delay between requests holds from one turn to the next', async () => {
  const pages = times(6, url);
  const simulation = calm(new Map([[url(''), { ms: 1, links: pages }]]));
  await simulation.start([url('')], { delayMs: 3000 });
  const starts = simulation.traffic.log.map((request) => request.start);
  expect(starts).toHaveLength(7);
  expect(Math.min(...starts.slice(1).map((start, i) => start - starts[i]))).toBeGreaterThanOrEqual(3000);
});
