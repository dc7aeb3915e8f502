import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CRAWL } from './crawlers.js';
import { emptyFolder, type Measure, measure, RIPPLECRAWL, table } from './measure.js';
import { MANUALS, withNginx } from './nginx.js';

const EDITS = 100;

function modifiedTimes(folder: string): Map<string, number> {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.md'));
  return new Map(names.map((name) => [name, statSync(join(folder, name)).mtimeMs]));
}

/** A copy of the JDK's docs is crawled, refreshed as it is, and refreshed again after some pages were edited. */
export async function refresh(): Promise<void> {
  const site = emptyFolder('site');
  const cwd = emptyFolder('refresh');
  cpSync(MANUALS.JDK, site, { recursive: true, dereference: false });
  const cli = (...args: string[]): Promise<Measure> => measure([...RIPPLECRAWL, ...args], { cwd });
  const row = table('Step', 'Wall s', 'CPU s', 'Time ÷ first', 'Bodies sent', 'Pages changed or files written');

  await withNginx(site, async ({ url, takePages }) => {
    let firstS: number | undefined;
    async function crawl(step: string): Promise<{ sent: string[]; changed: string[] }> {
      const { wallS, cpuS } = await measure([...CRAWL, url, '--refresh'], { cwd });
      const sent = [...(await takePages(''))];
      const lines = firstS ? (await cli('changes', 'out', '--json')).stdout.split('\n').filter(Boolean) : [];
      firstS ??= wallS;
      row(step, wallS, cpuS, wallS / firstS, sent.length, lines.length);
      return { sent, changed: lines.map((line) => new URL(JSON.parse(line).url).pathname) };
    }
    let synced = new Map<string, number>();
    async function sync(step: string): Promise<number> {
      const { wallS, cpuS } = await cli('export', 'out', '--format', 'markdown', '--to', 'docs', '--sync');
      const before = synced;
      synced = modifiedTimes(join(cwd, 'docs'));
      const written = [...synced].filter(([name, time]) => before.get(name) !== time).length;
      row(step, wallS, cpuS, '', '', written);
      return written;
    }

    const { sent } = await crawl('First crawl');
    assert.deepEqual(await crawl('Refresh, unchanged'), { sent: [], changed: [] });
    await sync('First sync');
    const classes = sent.filter((path) => /\/[A-Z]\w+\.html$/.test(path)).sort();
    const edited = classes.filter((_, index) => index % Math.floor(classes.length / EDITS) === 0).slice(0, EDITS);
    for (const path of edited) {
      const html = readFileSync(join(site, path), 'utf8');
      writeFileSync(join(site, path), html.replace('</main>', '<p>This sentence is new tonight.</p></main>'));
    }
    assert.deepEqual((await crawl(`Refresh, ${EDITS} pages edited`)).changed.sort(), edited);
    assert.equal(await sync('Second sync'), EDITS);
  });
}
