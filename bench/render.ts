// Rendering, beside Crawlee's PlaywrightCrawler. Both use the Chromium on PATH, and have six pages open at once.
import { execFileSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { PAGES, READY, serveApp } from './render/app.js';
import { installPeers } from './speed/crawlers.js';
import { emptyFolder, type Measure, measure, median, RIPPLECRAWL, ROOT, table } from './speed/measure.js';

const TABS = '6';
const WAIT_FOR = ['--wait-for', READY];

/** With this variable, the fetcher's own code for Lambda runs: its build of Chromium, in a single process for each tab. */
const AS_LAMBDA = ['env', 'AWS_LAMBDA_FUNCTION_NAME=bench'];

function checked(result: Measure, pages: number): Measure {
  if (pages !== PAGES) throw new Error(`The crawl gave ${pages} complete pages of ${PAGES}`);
  return result;
}

async function crawlee(url: string): Promise<Measure> {
  const script = join(
    installPeers('crawlee-playwright', ['@crawlee/playwright@3.18', 'playwright@1.66']),
    'crawlee.mjs',
  );
  copyFileSync(join(ROOT, 'bench/render/crawlee.mjs'), script);
  const chromium = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const result = await measure([process.execPath, script, url, TABS, READY, chromium], { cwd: emptyFolder('crawl') });
  return checked(result, Number(result.stdout));
}

async function ripplecrawl(url: string, flags: string[], prefix: string[] = []): Promise<Measure> {
  const cwd = emptyFolder('crawl');
  const result = await measure(
    [...prefix, ...RIPPLECRAWL, 'crawl', url, '--out', 'out', '--host-concurrency', TABS, ...flags],
    { cwd },
  );
  const { stdout } = await measure([...RIPPLECRAWL, 'export', 'out', '--with', 'text'], { cwd });
  return checked(result, stdout.split('\n').filter((line) => line.includes('made of oak')).length);
}

export async function rendering(): Promise<void> {
  const row = table('Pages that need scripts', 'Crawler', 'Seconds', "Times Crawlee's speed");
  async function compare(every: number, runs: Record<string, (url: string) => Promise<Measure>>): Promise<void> {
    const app = await serveApp(every);
    let crawleeS: number | undefined;
    for (const [name, run] of Object.entries({ Crawlee: crawlee, ...runs })) {
      const { wallS } = await median(() => run(app.url), 10);
      crawleeS ??= wallS;
      row(`${PAGES / every} of ${PAGES}`, name, wallS, crawleeS / wallS);
    }
    app.close();
  }
  await compare(1, {
    '--render --wait-for': (url) => ripplecrawl(url, ['--render', ...WAIT_FOR]),
    '--render': (url) => ripplecrawl(url, ['--render']),
    "--render --wait-for, with Lambda's Chromium": (url) =>
      ripplecrawl(url, ['--render', ...WAIT_FOR], [...AS_LAMBDA, `TMPDIR=${emptyFolder('tmp')}`]),
  });
  await compare(10, { '--render-auto': (url) => ripplecrawl(url, ['--render-auto']) });
}
