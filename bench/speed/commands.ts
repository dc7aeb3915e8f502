import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { emptyFolder, measure, median, RIPPLECRAWL, ROOT, table } from './measure.js';
import { MANUALS, withNginx } from './nginx.js';

const LIBRARY = JSON.stringify(pathToFileURL(join(ROOT, 'dist/src/index.js')).href);

function library(code: string): string[] {
  return [process.execPath, '--input-type=module', '-e', `import { crawl, openCrawl } from ${LIBRARY}; ${code}`];
}

function commandsFor(url: string): Record<string, string[]> {
  const cli = (...args: string[]): string[] => [...RIPPLECRAWL, ...args];
  return {
    '`crawl`, default options': cli('crawl', url, '--out', 'out', '--overwrite'),
    '`crawl --max-depth 0`': cli('crawl', url, '--max-depth', '0', '--out', 'one', '--overwrite'),
    '`--help`': cli('--help'),
    '`status`': cli('status', 'out'),
    '`why`': cli('why', 'out', url),
    '`why`, for a URL that no page links to': cli('why', 'out', `${url}?unknown`),
    '`inspect --from`': cli('inspect', url, '--from', 'out'),
    '`report`': cli('report', 'out', '--to', 'report.html'),
    '`crawl()` in memory, iterated': library(`for await (const _ of crawl({ seeds: ['${url}'] }));`),
    '`openCrawl()`, every body': library("for await (const page of (await openCrawl('out')).pages()) page.body;"),
  };
}

/** The commands and library calls that have no benchmark of their own, on a small crawl and a large one. */
export async function commands(): Promise<void> {
  const times = new Map<string, number[]>();
  for (const root of [MANUALS.PostgreSQL, MANUALS.JDK]) {
    const cwd = emptyFolder('commands');
    await withNginx(root, async ({ url }) => {
      for (const [name, command] of Object.entries(commandsFor(url))) {
        const { wallS } = await median(() => measure(command, { cwd }), 5);
        times.set(name, [...(times.get(name) ?? []), wallS]);
      }
    });
  }
  const row = table('Wall seconds', 'PostgreSQL', 'JDK');
  for (const [name, seconds] of times) row(name, ...seconds);
}
