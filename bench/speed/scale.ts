import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CRAWL } from './crawlers.js';
import { SITEMAP_URLS, SITEMAPS, SMALL_PAGE_BYTES, withGenerated } from './generated.js';
import { emptyFolder, measure, median, RIPPLECRAWL, table } from './measure.js';

const PROBE = ['--expose-gc', '--import', fileURLToPath(new URL('heap-probe.mjs', import.meta.url))];
const HOSTS = 10_000;
const PAGES_PER_HOST = 5;

const diskBytes = (cwd: string): number =>
  Number.parseInt(execFileSync('du', ['-s', '--block-size=1', 'out'], { cwd, encoding: 'utf8' }), 10);

/** Crawls a tree of so many pages, and then times each command on it. */
export const scale = (size: number) => (): Promise<void> =>
  withGenerated(1, async (originOf) => {
    const cwd = emptyFolder('scale');
    const seed = `${originOf(0)}/tree/${size}/0`;
    const [node = '', ...crawl] = [...CRAWL, '--ceiling', '2000000'];
    const { wallS, peakMb, stdout } = await measure([node, ...PROBE, ...crawl, seed], { cwd });
    assert.equal(JSON.parse(stdout).counts.fetched, size);
    const heapMb = Number(readFileSync(join(cwd, 'heap.txt'), 'utf8')) / 1e6;
    table('Pages', 'Wall s', 'Pages a second', 'Peak live heap MB', 'Peak MB')(
      size,
      wallS,
      size / wallS,
      heapMb,
      peakMb,
    );

    console.log();
    const row = table('Command', 'Wall s', 'Peak MB');
    const commands = {
      '`status`': [...RIPPLECRAWL, 'status', 'out'],
      '`why`': [...RIPPLECRAWL, 'why', 'out', `${originOf(0)}/tree/${size}/${size - 1}`],
      '`export`': [...RIPPLECRAWL, 'export', 'out', '--to', 'pages.jsonl'],
      '`export --format parquet`': [...RIPPLECRAWL, 'export', 'out', '--to', 'pages.parquet'],
      '`report`': [...RIPPLECRAWL, 'report', 'out', '--to', 'report.html'],
      'A resume that fetches one page': [node, ...crawl, '--resume', '--force-seed', seed],
    };
    for (const [name, command] of Object.entries(commands)) {
      const { wallS, peakMb } = await median(() => measure(command, { cwd }), 2);
      row(name, wallS, peakMb);
    }
  });

/** Sites and inputs of awkward shapes. */
export const shapes = (): Promise<void> =>
  withGenerated(1, async (originOf) => {
    const origin = originOf(0);
    const row = table('Job', 'Fetched', 'Wall s', 'CPU s', 'Peak MB', 'Disk MB', 'Disk bytes a page');
    async function run(job: string, expected: number, args: string[], seeds?: string[]): Promise<void> {
      const cwd = emptyFolder('shapes');
      if (seeds) writeFileSync(join(cwd, 'seeds.txt'), seeds.join('\n'));
      const { wallS, cpuS, peakMb, stdout } = await measure([...CRAWL, ...args], { cwd });
      assert.equal(JSON.parse(stdout).counts.fetched, expected);
      const bytes = diskBytes(cwd);
      row(job, expected, wallS, cpuS, peakMb, bytes / 1e6, args.includes('--max-pages') ? '' : bytes / expected);
    }
    await run('A chain of pages, one on each level', 5000, [`${origin}/chain/5000/0`]);
    await run(`Pages of ${SMALL_PAGE_BYTES} bytes`, 100_000, [`${origin}/small/100000/0`]);
    const sitemaps = `${(SITEMAPS * SITEMAP_URLS).toLocaleString('en-US')} URLs in sitemaps, \`--max-pages 10\``;
    await run(sitemaps, 10, [`${origin}/small/1/0`, '--sitemaps', '--max-pages', '10']);
    const seeds = Array.from({ length: 1_000_000 }, (_, page) => `${origin}/small/1/${page}`);
    await run('A million seeds, `--max-pages 1`', 1, ['--seeds', 'seeds.txt', '--max-pages', '1'], seeds);
  });

export const manyHosts = (): Promise<void> =>
  withGenerated(HOSTS, async (originOf) => {
    const cwd = emptyFolder('hosts');
    const seeds = Array.from({ length: HOSTS }, (_, host) => `${originOf(host)}/tree/${PAGES_PER_HOST}/0`);
    writeFileSync(join(cwd, 'seeds.txt'), seeds.join('\n'));
    const crawl = [...RIPPLECRAWL, 'crawl', '--seeds', 'seeds.txt', '--out', 'out', '--json'];
    const { wallS, peakMb, stdout } = await measure(['prlimit', '--nofile=1024', ...crawl], { cwd });
    const { counts, requests } = JSON.parse(stdout);
    assert.equal(counts.fetched, HOSTS * PAGES_PER_HOST);
    const row = table('Hosts', 'Pages', 'Retries', 'Wall s', 'Peak MB');
    row(HOSTS, counts.fetched, requests - counts.fetched, wallS, peakMb);
  });
