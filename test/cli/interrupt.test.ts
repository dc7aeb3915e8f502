import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { randomSite } from '../support/random.js';
import { BIN, cli, resultsIn, scratch, scratchFile, startCli } from '../support/run.js';
import { linksTo, serve } from '../support/site.js';

const PAGES = 300;

/** A site that answers 100 requests and then, until `release`, no more. */
async function stallingSite() {
  const { routes, depths } = randomSite(PAGES, 4);
  let isStalling = true;
  const site = await serve({ '*': ({ path }) => (isStalling && site.hits.length > 100 ? undefined : routes[path]) });
  const stalled = () => vi.waitUntil(() => site.hits.length > 100, { timeout: 30_000, interval: 5 });
  async function finish(out: string) {
    isStalling = false;
    expect((await cli('crawl', '--out', out, '--resume')).code).toBe(0);
    const results = await resultsIn(out);
    expect(results.depths).toEqual(depths);
    expect(results.status.counts).toMatchObject({ fetched: PAGES, pending: 0 });
  }
  return { site, stalled, finish };
}

test('a killed crawl says so, holds nothing back, and resumes to the whole site', async () => {
  const { site, stalled, finish } = await stallingSite();
  const out = scratch();
  const { child, done } = startCli(['crawl', site.url, '--out', out]);
  await stalled();
  child.kill('SIGKILL');
  await done;
  expect((await resultsIn(out)).status).toMatchObject({ state: 'stopped', reason: 'killed' });
  await finish(out);
});

test('Ctrl-C costs only the requests in flight', async () => {
  const { site, stalled, finish } = await stallingSite();
  const out = scratch();
  const { child, done } = startCli(['crawl', site.url, '--out', out]);
  await stalled();
  child.kill('SIGINT');
  expect(await done).toMatchObject({ code: 130, stderr: expect.stringContaining('--resume') });
  await finish(out);
  expect(site.pageHits().length).toBeLessThanOrEqual(PAGES + 4);
});

test.each(['SIGINT', 'SIGTERM'] as const)('%s ends a crawl whose handler spins', async (signal) => {
  const site = await serve({ '/': linksTo() });
  const spin = scratchFile(
    'spin.mjs',
    "import { writeSync } from 'node:fs'; export default { visit() { writeSync(1, 'spinning'); for (;;); } }",
  );
  const { child, output, done } = startCli(['crawl', site.url, '--out', scratch(), '--crawler', spin]);
  await vi.waitUntil(() => output.stdout, { timeout: 30_000 });
  const repeats = setInterval(() => child.kill(signal), 300);
  await done.finally(() => clearInterval(repeats));
  expect(child.signalCode).toBe(signal);
});

const carelessCrawler = () =>
  scratchFile('careless.mjs', "export default { visit() {\n Promise.reject(new Error('No database')); } }");

test('a rejected promise that a handler drops is named, and costs no page', async () => {
  const site = await serve({ '/': linksTo('/a', '/b'), '/a': 'A', '/b': 'B' });
  const { code, stderr } = await cli('crawl', site.url, '--out', scratch(), '--crawler', carelessCrawler());
  expect(code).toBe(0);
  expect(stderr).toMatch(/No database \(at careless\.mjs:2\).*Finished: 3 pages/s);
});

test('nor does such a promise take down serve', async () => {
  const site = await serve({ '/': 'Home' });
  const flags = ['--port', 0, '--out', scratch(), '--allow-private', '--crawler', carelessCrawler()];
  const { output } = startCli(['serve', ...flags]);
  const api = await vi.waitUntil(() => output.stdout.trim(), 30_000);
  await fetch(`${api}/crawls`, { method: 'POST', body: JSON.stringify({ seeds: [site.url] }) });
  await expect.poll(() => output.stderr, { timeout: 10_000 }).toMatch(/No database.*finished \(complete\), 1 page/s);
});

test('a folder in use is refused, `stop` ends its crawl from another process, and `status --watch` sees that', async () => {
  const { site, stalled, finish } = await stallingSite();
  const out = scratch();
  const { done } = startCli(['crawl', site.url, '--out', out]);
  await stalled();
  expect(await cli('crawl', '--out', out, '--resume')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/in use/),
  });
  expect((await resultsIn(out)).status.state).toBe('running');
  const watching = cli('status', out, '--watch', '--json');
  expect(await cli('stop', out)).toMatchObject({ code: 0, stderr: expect.stringMatching(/^Stopped/) });
  expect([(await done).code, (await watching).code]).toEqual([130, 130]);
  expect(JSON.parse((await watching).stdout).reason).toBe('requested');
  await finish(out);
});

test.runIf(process.platform === 'linux')(
  'a write that fails ends the crawl with its cause, and loses nothing',
  async () => {
    const { routes, depths } = randomSite(PAGES, 5);
    const noise = `<!--${randomBytes(3e6).toString('hex')}-->`;
    const site = await serve({ ...routes, '/page/9': routes['/page/9'] + noise });
    const out = scratch();
    // A limit on the size of files stands in for a full disk.
    const limited = [
      '-c',
      'trap "" XFSZ; ulimit -f 4000; exec "$@"',
      'sh',
      process.execPath,
      BIN,
      'crawl',
      site.url,
      '--out',
      out,
    ];
    const child = spawn('sh', limited, { stdio: ['ignore', 'ignore', 'pipe'] });
    const [stderr, [code]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
    expect(code).toBe(1);
    expect(stderr.join('')).toMatch(/Cannot write.*--resume/s);
    expect(stderr.join('')).not.toMatch(/^\s+at /m);
    expect((await cli('crawl', '--out', out, '--resume')).code).toBe(0);
    expect((await resultsIn(out)).depths).toEqual(depths);
  },
);
