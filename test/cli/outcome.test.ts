import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { exitCodeOf } from '../../src/cli/exit.js';
import { Progress } from '../../src/cli/progress.js';
import { summary } from '../../src/cli/summary.js';
import { DEFAULTS, type Options } from '../../src/model/options.js';
import type { CrawlStatus, HostWait } from '../../src/model/status.js';
import { endEventOf } from '../../src/results/end-event.js';
import { postWebhook } from '../../src/results/webhook.js';
import { inFolder, shellWord } from '../../src/results/whereabouts.js';
import { serve } from '../support/site.js';

const statusWith = (facts: Partial<CrawlStatus>, options: Options = {}): CrawlStatus => ({
  ...{ id: 'x', state: 'finished', reason: 'complete', depth: 1, seeds: ['https://a.example/'], seedCount: 1 },
  ...{ labels: {}, createdAt: '', durationMs: 1, totalDurationMs: 1, requests: 9, bytes: 9, items: 2, shells: 0 },
  ...{ errors: [], waits: [], reasons: {}, leftOut: {}, levels: [], hostCount: 1, hosts: [], barrenSeeds: [] },
  counts: { fetched: 8, redirected: 0, failed: 1, skipped: 0, pending: 4 },
  incomplete: 0,
  usage: {},
  options: { ...DEFAULTS, ...options },
  ...facts,
});

const wait: HostWait = { host: 'a.example', reason: 'blocked', message: 'HTTP 403', since: '2030-01-01T00:00:00.000Z' };
const givenUp = [{ ...wait, givenUp: true as const }];
const changes = { added: 0, changed: 0, unchanged: 7, removed: 1, unknown: 0 };
const errors = [{ message: 'No price (at shop.ts:3)', url: 'https://a.example/1', pages: 20 }];

test.each<[Partial<CrawlStatus>, Options, number, RegExp]>([
  [{}, { minItems: 2, failOn: ['changes'] }, 0, /^Finished: 8 pages/],
  [{}, { minItems: 3 }, 3, /emitted 2 items, and --min-items asks for 3/],
  [{}, { failOn: ['failed'] }, 3, /--fail-on failed: 1 request/],
  [{ changes }, { failOn: ['changes'] }, 3, /7 unchanged, 1 removed.*found 1 change.*changes shop --diff/s],
  [{ changes, waits: givenUp }, {}, 3, /^Finished without 1 host.*a\.example blocks.*--out shop --refresh/s],
  [{ state: 'stopped', reason: 'blocked', waits: givenUp }, {}, 3, /4 requests left.*HTTP 403.*--out shop --resume/s],
  [{ state: 'stopped', reason: 'handler', errors }, {}, 3, /shop\.ts:3\) \(20 pages/],
  [{ state: 'stopped', reason: 'ceiling' }, {}, 3, /trap/],
  [{ state: 'stopped', reason: 'max-duration' }, {}, 0, /time limit.*--out shop --resume/s],
  [{ state: 'stopped', reason: 'requested' }, { minItems: 3 }, 130, /--out shop --resume/],
  [{ leftOut: { 'too-deep': 5 } }, { maxDepth: 1 }, 0, /--resume --max-depth 2/],
  [{ moduleChanged: true }, {}, 0, /earlier pages keep.*crawl --replay shop/s],
  [{ incomplete: 2 }, {}, 0, /2 pages could be rendered only in part/],
  [{ shells: 7 }, {}, 0, /7 of 8 pages.*--render-auto/],
])('a crawl with %j and %j exits with %i, and says why', (facts, options, code, words) => {
  const status = statusWith(facts, options);
  expect(exitCodeOf(status)).toBe(code);
  expect(summary(status, inFolder('shop'))).toMatch(words);
});

test('progress names a wait in its line, and the cause once', () => {
  const shown: string[] = [];
  const progress = new Progress({ isTTY: true, columns: 200, write: (text) => shown.push(String(text)) > 0 });
  for (let i = 0; i < 2; i++) progress.show(statusWith({ state: 'running', waits: [wait] }));
  expect(shown.join('').match(/HTTP 403/g)).toHaveLength(1);
  expect(shown.join('')).toMatch(/waiting .* for a\.example \(blocked\)/);
});

test('a suggested word has double quotes where sh and cmd.exe agree on them', () => {
  expect(["Ann's crawl", 'C:\\My crawls\\shop'].map((word) => shellWord(word, false))).toEqual([
    `"Ann's crawl"`,
    '"C:\\My crawls\\shop"',
  ]);
  expect(shellWord('C:\\a $b\\', true)).toBe('"C:\\a $b/"');
  const words = ['a b', "it's $HOME", 'a"b', '`id`', 'a\\', 'a\\\\b', 'a\\\nb', '*', 'a;b'];
  const echoed = execFileSync('sh', ['-c', `printf '%s|' ${words.map((word) => shellWord(word, false)).join(' ')}`]);
  expect(String(echoed)).toBe(`${words.join('|')}|`);
});

const post = (webhook: string, trustSeeds = true) => {
  const settings = { ...DEFAULTS, webhook, headers: { 'x-key': 'for the site' } };
  return postWebhook({ settings, trustSeeds }, endEventOf(statusWith({}, { minItems: 3 })), { pauseMs: () => 0 });
};

test("a webhook is tried until it takes the event, with its own password and none of the site's headers", async () => {
  const hook = await serve({ '/hook': ({ nth }) => ({ status: nth < 3 ? 503 : 204 }) });
  expect(await post(`${hook.url.replace('//', '//ann:open@')}hook`)).toBeUndefined();
  const { headers, body } = hook.hits[2];
  expect([hook.hits.length, headers.authorization, headers['x-key']]).toEqual([
    3,
    `Basic ${btoa('ann:open')}`,
    undefined,
  ]);
  expect(JSON.parse(body)).toMatchObject({ state: 'finished', counts: { fetched: 8 }, unmet: ['min-items'] });
});

test('a webhook that fails or that the guard refuses is named by its host alone', async () => {
  const hook = await serve({ '*': { status: 500 } });
  const [failed, refused] = [await post(`${hook.url}secret`), await post(`${hook.url}secret`, false)];
  expect(failed).toMatch(/5 attempts: HTTP 500/);
  expect(refused).toMatch(/not a public address/);
  expect([hook.hits.length, `${failed}${refused}`.includes('secret')]).toEqual([5, false]);
});
