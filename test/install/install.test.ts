import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startShop } from '../../examples/shop-site.js';
import { linksTo, serve, times } from '../support/site.js';

// The package as its users get it: in an empty project outside the checkout, without the development dependencies.

const home = mkdtempSync(join(tmpdir(), 'ripplecrawl-install-'));
const repository = join(home, 'repository');
const { version, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const SOURCES = { tarball: join(home, `ripplecrawl-${version}.tgz`), 'git URL': `git+file://${repository}` };
const CLI = 'node_modules/.bin/ripplecrawl';
const NODES = [...new Set([process.execPath, process.env.LAMBDA_NODE ?? process.execPath])];

/** Runs commands in a folder, with that Node first on PATH and nothing of the checkout. */
function shell(cwd: string, node = process.execPath) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_(registry|cache))|NODE_PATH)/.test(name),
  );
  const folders = String(process.env.PATH)
    .split(delimiter)
    .filter((folder) => !folder.includes('node_modules'));
  const env = { ...Object.fromEntries(inherited), PATH: [dirname(node), ...folders].join(delimiter) };
  return async (command: string, ...args: string[]) => {
    const done = promisify(execFile)(command, args, { cwd, env });
    return (await done.catch((error) => Promise.reject(new Error(error.message + error.stdout)))).stdout;
  };
}

beforeAll(async () => {
  const tracked = await shell('.')(
    'git',
    '-c',
    'safe.directory=*',
    'ls-files',
    '--cached',
    '--others',
    '--exclude-standard',
  );
  for (const file of tracked.split('\n').filter(existsSync)) cpSync(file, join(repository, file));
  const git = (...args: string[]) =>
    shell(repository)('git', '-c', 'user.name=test', '-c', 'user.email=test@localhost', ...args);
  await git('init');
  await git('add', '.');
  await git('commit', '--message', 'Snapshot');
  await shell('.')('npm', 'pack', '--pack-destination', home);
});
afterAll(() => rmSync(home, { recursive: true, force: true }));

const SCRIPT = `import { crawl, defineCrawler } from 'ripplecrawl';
const titles = defineCrawler({ seeds: process.argv.slice(2), visit: ({ $, emit }) => emit($('title').text()) });
let count = 0;
for await (const page of crawl(titles)) count += page.data?.length ?? 0;
console.log(count);
`;

const APP = `import { App, Stack } from 'aws-cdk-lib';
import { Crawler } from 'ripplecrawl/cdk';
const app = new App({ outdir: 'cdk.out' });
new Crawler(new Stack(app, 'Mine'), 'Crawler', { crawler: './titles.ts' });
app.synth();
`;

const MODULE = `import { defineCrawler } from 'ripplecrawl';
export default defineCrawler({ visit: ({ $, emit }) => emit($('title').text() as string) });
`;

describe.each(NODES)('with %s', (node) => {
  test.each(Object.entries(SOURCES))('the %s installs, crawls, type-checks and synthesizes', async (_, source) => {
    const project = mkdtempSync(join(home, 'project-'));
    const run = shell(project, node);
    const files = {
      'package.json': '{"type": "module"}',
      'titles.ts': MODULE,
      'script.js': SCRIPT,
      'script.ts': SCRIPT,
      'app.js': APP,
      'app.ts': APP,
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(project, name), text);
    const install = (...names: string[]) =>
      run('npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...names);
    await install(source);
    const heavy = ['aws-cdk-lib', 'playwright-core', '@sparticuz/chromium', 'vitest'];
    expect(heavy.filter((name) => existsSync(join(project, 'node_modules', name)))).toEqual([]);

    expect(Number.parseInt(await run('du', '-sm', 'node_modules'), 10)).toBeLessThanOrEqual(110);
    // Left to float, these would one day need a later Node.
    expect(readdirSync(join(project, 'node_modules')).filter((name) => /^@(aws|smithy)/.test(name))).toEqual([]);

    const shipped = readdirSync(join(project, 'node_modules/ripplecrawl/docs'));
    expect(shipped).toEqual(readdirSync('docs'));

    const shop = await startShop();
    onTestFinished(() => void shop.close());
    const example = ['--crawler', 'node_modules/ripplecrawl/examples/scraper.ts', '--out', 'shop', '--json'];
    expect(JSON.parse(await run(CLI, 'crawl', `${shop.url}list`, ...example)).items).toBeGreaterThan(0);
    // Each of these loads packages of its own.
    for (const file of ['a.csv', 'a.parquet', 'llms-full.txt']) await run(CLI, 'export', 'shop', '--to', file);
    await run(CLI, 'report', 'shop', '--to', 'report.html');
    writeFileSync(join(project, 'seeds.csv'), `name,url\nShop,${shop.url}\n`);
    await run(CLI, 'crawl', '--seeds', 'seeds.csv', '--max-depth', '0', '--out', 'seeded');

    const site = await serve({ '/': linksTo(...times(199, (i) => `/${i}`)), '*': 'x'.repeat(100_000) });
    const summary = await run(CLI, 'crawl', site.url, '--crawler', 'titles.ts', '--json');
    expect(JSON.parse(summary).counts.fetched).toBe(200);
    expect(await run('node', 'script.js', site.url)).toBe('200\n');

    await install(
      ...['typescript', '@types/node', 'tsx', 'aws-cdk-lib', 'constructs'].map(
        (name) => `${name}@${devDependencies[name]}`,
      ),
    );
    const strict = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node'];
    await run('node_modules/.bin/tsc', ...strict, 'script.ts', 'titles.ts', 'app.ts');
    for (const name of ['demo', 'deploy'])
      await run('node_modules/.bin/tsx', `node_modules/ripplecrawl/examples/${name}.ts`);
    await run('node', 'app.js');
    expect(readFileSync(join(project, 'cdk.out/Mine.template.json'), 'utf8')).toContain(
      'AWS::StepFunctions::StateMachine',
    );
  });
});
