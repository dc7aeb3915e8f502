// The stored crawls that the read side is timed on.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { withGenerated } from './generated.js';
import { emptyFolder, measure, RIPPLECRAWL } from './measure.js';
import { MANUALS, withNginx } from './nginx.js';

export interface TimedCrawl {
  name: string;
  folder: string;
  /** Its first seed. */
  url: string;
  isLarge?: true;
}

export const LARGE_PAGES = 1_000_000;

/** Erlang's manual, of Debian's erlang-doc, is one that no code was tuned to. */
const SITES = {
  PostgreSQL: { root: MANUALS.PostgreSQL, home: 'index.html' },
  Erlang: { root: '/usr/share/doc/erlang-doc', home: 'doc/index.html' },
};

/** A generated site, with one broken URL so that its referrers are searched for. A crawl in `folder` is used again. */
export async function largeCrawl(folder: string): Promise<TimedCrawl> {
  if (!existsSync(folder)) {
    await withGenerated(1, async (originOf) => {
      const seeds = [`${originOf(0)}/tree/${LARGE_PAGES}/0`, `${originOf(0)}/gone`];
      const flags = ['--out', folder, '--ceiling', String(2 * LARGE_PAGES), '--host-concurrency', '32'];
      await measure([...RIPPLECRAWL, 'crawl', ...seeds, ...flags]);
    });
  }
  const { seeds, counts } = JSON.parse((await measure([...RIPPLECRAWL, 'status', folder, '--json'])).stdout);
  return { name: `${counts.fetched.toLocaleString('en')} pages`, folder, url: seeds[0], isLarge: true };
}

/** Two manuals and, if the variable MILLION names a folder for it, a million pages. */
export async function timedCrawls(): Promise<TimedCrawl[]> {
  const crawls: TimedCrawl[] = [];
  for (const [name, { root, home }] of Object.entries(SITES)) {
    await withNginx(root, async (served) => {
      const [url, folder] = [new URL(home, served.url).href, join(emptyFolder(name), 'out')];
      await measure([...RIPPLECRAWL, 'crawl', url, '--out', folder, '--scope', 'host', '--check-assets']);
      crawls.push({ name, folder, url });
    });
  }
  if (process.env.MILLION) crawls.push(await largeCrawl(resolve(process.env.MILLION)));
  return crawls;
}

/** Runs `ui` or `serve` while `use` runs, and gives that the address that it prints. */
export async function withServer(args: string[], use: (address: string) => Promise<void>): Promise<void> {
  const [node = '', bin = ''] = RIPPLECRAWL;
  const server = spawn(node, [bin, ...args], { stdio: ['ignore', 'pipe', 'ignore'] });
  const exited = once(server, 'exit');
  try {
    await use(String(await once(server.stdout, 'data')).trim());
  } finally {
    server.kill();
    await exited;
  }
}
