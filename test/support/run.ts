import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { type CrawlerDefinition, crawl, openCrawl, type RunOptions, type StoredPage } from '../../src/index.js';

export const BIN = fileURLToPath(new URL('../../dist/bin/ripplecrawl.js', import.meta.url));

/** A path in a new folder, which goes when the test ends. A concurrent test gives the hook of its own context. */
export function scratch(name = 'out', onFinished = onTestFinished) {
  const folder = mkdtempSync(join(tmpdir(), 'ripplecrawl-test-'));
  onFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return join(folder, name);
}

export function scratchFile(name: string, content: string | Buffer) {
  const file = scratch(name);
  writeFileSync(file, content);
  return file;
}

type ChildOptions = SpawnOptions & { input?: string };

export function node(args: (string | number)[], options: ChildOptions = {}) {
  const child = spawn(process.execPath, args.map(String), { ...options, stdio: 'pipe' });
  child.stdin.on('error', () => {}).end(options.input);
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  return { child, output, done: once(child, 'close').then(([code]) => ({ code, ...output })) };
}

/** Starts the built command line. */
export const startCli = (args: (string | number)[], options?: ChildOptions) => node([BIN, ...args], options);

export const jsonLines = (text: string) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const cli = (...args: (string | number)[]) => startCli(args).done;

export const pathOf = ({ url }: { url: string }) => url.replace(/^https?:\/\/[^/]+/, '');

/** All that a folder holds, with look-ups by path. */
export async function resultsIn(out: string) {
  const stored = await openCrawl(out);
  const pages: StoredPage[] = [];
  for await (const page of stored.pages()) pages.push(page);
  const status = await stored.status();
  await stored.close();
  const fetched = pages.filter((page) => page.state === 'fetched');
  function at(path: string) {
    const found = pages.find((page) => pathOf(page) === path || page.url === path);
    if (!found) throw new Error(`No record for ${path}, among ${pages.map(pathOf).slice(0, 30)}`);
    return found;
  }
  const depths = Object.fromEntries(fetched.map((page) => [pathOf(page), page.depth]));
  return { out, status, pages, fetched, at, depths, paths: fetched.map(pathOf).sort() };
}

/** Crawls through the library, into a new folder unless `out` is given. */
export async function crawled(definition: CrawlerDefinition & RunOptions) {
  const out = definition.out ?? scratch();
  await crawl(definition, { out });
  return resultsIn(out);
}
