import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { emptyFolder, type Measure, measure, RIPPLECRAWL, ROOT } from './measure.js';

const CONNECTIONS = '32';
const PEERS = join(ROOT, '.cache/peers');
const SCRIPTS = join(ROOT, 'bench/speed/peers');

/** Runs one crawl in an empty folder, in which it stores every body. */
export type Crawler = (url: string, ...more: string[]) => Promise<Measure>;

const run = (command: string[], exits?: number[]): Promise<Measure> =>
  measure(command, { cwd: emptyFolder('crawl'), exits });

export const HANDLER_MODULE = join(SCRIPTS, 'heading.ts');

const AT_ONCE = ['--concurrency', CONNECTIONS, '--host-concurrency', CONNECTIONS];

/** Crawls into `out`, with as many connections as the others get. */
export const CRAWL = [...RIPPLECRAWL, 'crawl', '--out', 'out', '--json', ...AT_ONCE];

export const ripplecrawl: Crawler = (url, ...more) => run([...CRAWL, url, ...more]);

/** Installs npm packages apart from the project's own, once, and returns their folder. */
export function installPeers(name: string, packages: string[]): string {
  const home = join(PEERS, name);
  if (!existsSync(join(home, 'node_modules'))) {
    mkdirSync(home, { recursive: true });
    writeFileSync(join(home, 'package.json'), '{}');
    execFileSync('npm', ['install', ...packages], { cwd: home, stdio: 'ignore' });
  }
  return home;
}

export const crawlee: Crawler = (url, ...more) => {
  const home = installPeers('crawlee', ['@crawlee/cheerio@3.18']);
  copyFileSync(join(SCRIPTS, 'crawlee.mjs'), join(home, 'crawlee.mjs'));
  return run([process.execPath, join(home, 'crawlee.mjs'), url, CONNECTIONS, ...more]);
};

export const scrapy: Crawler = (url) => {
  const home = join(PEERS, 'scrapy');
  if (!existsSync(home)) {
    execFileSync('micromamba', ['create', '-y', '-p', home, '-c', 'conda-forge', 'scrapy=2.14'], { stdio: 'ignore' });
  }
  return run([join(home, 'bin/python'), join(SCRIPTS, 'spider.py'), url, CONNECTIONS]);
};

/** Exit code 8 means that some link was broken. */
const WGET_EXITS = [0, 8];
const WGET = 'wget -q -r -l inf --follow-tags=a,area,frame,iframe --warc-file=pages --delete-after'.split(' ');
const WGET2 = 'wget2 -q -r -l 1000 --max-threads=8'.split(' ');

export const wget: Crawler = (url, ...more) => run([...WGET, ...more, url], WGET_EXITS);

export const wget2: Crawler = (url, ...more) => run([...WGET2, ...more, url], WGET_EXITS);
