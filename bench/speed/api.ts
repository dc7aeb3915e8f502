import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { API_LIMITS } from '../../src/api/limits.js';
import { CONFIG_VARIABLE } from '../../src/aws/config.js';
import { ApiClient } from '../../src/client/client.js';
import { sendSeeds } from '../../src/client/send-seeds.js';
import type { Seed } from '../../src/model/seeds.js';
import { credentialsOf } from '../../test/rig/account.js';
import { discard, synthesize } from '../../test/rig/cdk.js';
import { type TimedCrawl, timedCrawls, withServer } from './crawls.js';
import { emptyFolder, measure, median, RIPPLECRAWL, table } from './measure.js';
import { MANUALS, withNginx } from './nginx.js';

/** Below `/crawls/ID`. URL stands for the crawl's seed. */
const READS = [
  '',
  '/pages',
  '/pages?with=markdown',
  '/pages?q=nowhere',
  '/pages?q=elsewhere',
  '/page?url=URL',
  '/why?url=URL',
  '/why?url=URL?unknown',
  '/changes',
  '/changes?url=URL&diff=true',
  '/inspect',
  '/check?anchors=false',
  '/export?state=failed',
];

/** Each call is made once, in order, so it includes loading the route's code. A search is followed to its end. */
async function timeReads({ folder, url }: TimedCrawl): Promise<number[]> {
  const times: number[] = [];
  await withServer(['ui', folder], async (address) => {
    const [base, token] = address.split('#token=');
    async function call(path: string): Promise<string> {
      const post = path === '/inspect' && { method: 'POST', body: JSON.stringify({ url, select: 'a' }) };
      const reply = await fetch(`${base}crawls/latest${path}`, {
        headers: { authorization: `Bearer ${token}` },
        ...post,
      });
      if (!reply.ok) throw new Error(`${path}: ${await reply.text()}`);
      return reply.text();
    }
    async function search(path: string, cursor = ''): Promise<void> {
      const { next } = JSON.parse(await call(path + cursor));
      if (next) await search(path, `&cursor=${next}`);
    }
    await call('');
    for (const path of READS) {
      const began = performance.now();
      await (path.includes('q=') ? search : call)(path.replace('URL', url));
      times.push(performance.now() - began);
    }
  });
  return times;
}

function* manySeeds(url: string): Generator<Seed> {
  for (let number = 0; number < API_LIMITS.seeds; number++) yield { request: { url: `${url}?product=${number}` } };
}

async function timeWrites(base: string, url: string): Promise<void> {
  const row = table("On serve, with PostgreSQL's manual", 'Wall ms');
  const client = new ApiClient(base);
  const cli = async (...args: string[]): Promise<string> =>
    (await measure([...RIPPLECRAWL, ...args, '--api', base])).stdout;
  async function time<T>(name: string, work: () => Promise<T>): Promise<T> {
    const began = performance.now();
    const result = await work();
    row(name, performance.now() - began);
    return result;
  }
  const { id } = JSON.parse(await time('`crawl --api`', () => cli('crawl', url, '--json')));
  await time('`export --api`', () => cli('export', id, '--to', 'pages.jsonl'));
  await time('`export --api --format warc`', () => cli('export', id, '--to', 'pages.warc.gz'));
  await time('`GET /crawls`', () => client.send('GET', 'crawls'));
  await time('`GET /openapi.json`', () => client.send('GET', 'openapi.json'));
  await time('`POST /crawls/ID/resume`', () => client.send('POST', `crawls/${id}/resume`));
  await time('`stop --api`', () => cli('stop', id));
  await time('`POST /crawls/ID/exports` of Markdown, until it is written', async () => {
    await client.send('POST', `crawls/${id}/exports`, { body: { format: 'markdown' } });
    while (String((await client.send('GET', `crawls/${id}/exports`)).body).includes('"writing"')) await sleep(20);
  });
  await time('`DELETE /crawls/ID`', () => client.send('DELETE', `crawls/${id}`));
  await time('`POST /crawls`', () => client.send('POST', 'crawls', { body: { seeds: [url], maxDepth: 0 } }));
  const many = `${API_LIMITS.seeds.toLocaleString('en')} seeds`;
  const lists = await time(`\`POST /seed-lists\`, all calls for ${many}`, () => sendSeeds(client, manySeeds(url)));
  await time(`\`POST /crawls\` with those ${many}`, () =>
    client.send('POST', 'crawls', { body: { ...lists, maxPages: 1 } }),
  );
}

/** The routes that read a crawl, those that change one, and the commands that go through them. */
export async function api(): Promise<void> {
  const crawls = await timedCrawls();
  const columns: number[][] = [];
  for (const crawl of crawls) columns.push(await timeReads(crawl));
  const row = table('Wall ms', ...crawls.map(({ name }) => name));
  for (const [index, path] of READS.entries())
    row(`\`/crawls/ID${path}\``, ...columns.map((times) => times[index] ?? 0));
  console.log();
  await withNginx(MANUALS.PostgreSQL, ({ url }) =>
    withServer(['serve', '--port', '0', '--allow-private', '--out', emptyFolder('serve')], (base) =>
      timeWrites(base, url),
    ),
  );
}

/** From the start of a process until a function's handler is ready. */
export async function bundles(): Promise<void> {
  const template = await synthesize('Bench', {});
  const row = table('Bundle', 'Wall s');
  for (const { name, folder, environment } of template.functions()) {
    const variables = {
      ...credentialsOf('test', 'http://127.0.0.1:9'),
      [CONFIG_VARIABLE]: environment[CONFIG_VARIABLE],
    };
    const command = [
      'env',
      ...Object.entries(variables).map((pair) => pair.join('=')),
      process.env.LAMBDA_NODE ?? process.execPath,
      ...['--import', pathToFileURL(join(folder, 'index.mjs')).href, '--eval', '0'],
    ];
    row(/Starter|Fetcher|Advancer/.exec(name)?.[0] ?? name, (await median(() => measure(command))).wallS);
  }
  await discard(template);
}
