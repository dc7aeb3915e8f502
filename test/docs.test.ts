import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { startShop } from '../examples/shop-site.js';
import { BIN, cli, scratch } from './support/run.js';

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const read = (page: string) => readFileSync(page, 'utf8');
const samplesOf = (page: string) => [...read(page).matchAll(/^```(ts|sh(?=\nripplecrawl))\n(.*?)^```/gms)];

const shop = await startShop();
afterAll(shop.close);

const WITH_SAMPLES = PAGES.filter((page) => samplesOf(page).length > 0);

test.concurrent.for(WITH_SAMPLES)('the samples of %s run, in order', async (page, { expect, onTestFinished }) => {
  const cwd = scratch('out', onTestFinished);
  mkdirSync(join(cwd, 'node_modules'), { recursive: true });
  writeFileSync(join(cwd, 'package.json'), '{"type": "module"}');
  symlinkSync(resolve('.'), join(cwd, 'node_modules/ripplecrawl'));
  for (const name of ['aws-cdk-lib', 'tsx'])
    symlinkSync(resolve('node_modules', name), join(cwd, 'node_modules', name));
  const run = (command: string, ...args: string[]) =>
    promisify(execFile)(command, args, { cwd, env: { ...process.env, BIN } });

  for (const [, language, text] of samplesOf(page)) {
    const code = text.replaceAll('https://shop.example/', shop.url);
    const module = /^\/\/ (\S+\.ts)$/m.exec(code)?.[1];
    if (language === 'ts') writeFileSync(join(cwd, module ?? 'sample.ts'), code);
    if (module) continue;
    const running =
      language === 'ts'
        ? run(process.execPath, '--import', 'tsx', 'sample.ts')
        : run('sh', '-ec', `ripplecrawl() { node "$BIN" "$@"; }\n${code}`);
    await expect(running).resolves.toBeDefined();
  }
});

test('the script for cron makes its folder of Markdown, and leaves it alone on a night without changes', async () => {
  const folder = scratch();
  const launcher = scratch('ripplecrawl');
  writeFileSync(launcher, `#!/bin/sh\nexec node "${BIN}" "$@"`, { mode: 0o755 });
  const env = { ...process.env, PATH: dirname(launcher) + delimiter + process.env.PATH };
  const page = join(folder, 'notes', `${new URL(shop.url).host.replace(':', '+')}+http`, 'about.md');
  async function night() {
    await promisify(execFile)('sh', ['examples/nightly.sh', shop.url, folder], { env });
    return statSync(page).mtimeMs;
  }
  expect(await night()).toBe(await night());
});

test('links between the pages lead to files and headings that exist', () => {
  const anchorsOf = (page: string) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w ]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!http)([^#)]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page} ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test.each([
  ['crawl', ['docs/cli.md']],
  ['check', ['docs/cli.md', 'docs/checking.md']],
])('every flag of %s is documented', async (command, pages) => {
  const flags = [...(await cli(command, '--help')).stdout.matchAll(/^ {2}(--[\w-]+)/gm)].map(([, flag]) => flag);
  expect(flags.length).toBeGreaterThan(30);
  expect(flags.filter((flag) => !pages.some((page) => read(page).includes(flag)))).toEqual([]);
});
