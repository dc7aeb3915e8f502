import { ApiClient } from '../client/client.js';
import { askToStop, beginRun, followRun, listCrawls } from '../client/crawls.js';
import { crawlPath, RemoteSource } from '../client/remote-source.js';
import { messageOf } from '../model/errors.js';
import { number } from '../results/figures.js';
import { atApi } from '../results/whereabouts.js';
import { printable, table } from './terminal.js';
import type { CrawlRun, RunResult, Target } from './types.js';

export interface ListFlags {
  api: string;
  state?: string;
  label?: string[];
  json?: boolean;
}

export function openTarget(id: string, api: string): Target {
  const client = new ApiClient(api);
  const source = new RemoteSource(client, id);
  return {
    source,
    whereabouts: atApi(client.url.href, id),
    askToStop: () => askToStop(client, id),
    follow: async (onProgress) => followRun(client, await source.status(), { onProgress }),
  };
}

export async function crawlAtApi(api: string, { program, flags, signal, onProgress }: CrawlRun): Promise<RunResult> {
  const client = new ApiClient(api);
  const { options, seeds } = program;
  const { out: resume, retryFailed, since, replay } = flags;
  let status = await beginRun(client, { options, seeds, resume, retryFailed, since, replay, signal });
  const { id } = status;
  const whereabouts = atApi(client.url.href, id);
  if (!flags.detach || signal.aborted) {
    // Said at once, as the crawl outlives this process.
    console.error(printable(`${flags.resume ? 'Resumed' : 'Started'} the crawl ${id}. Ctrl-C stops it.`));
    status = await followRun(client, status, { signal, onProgress }).catch((error: unknown) => {
      throw new Error(`${messageOf(error)}\nThe crawl may be going on. See: ripplecrawl status ${whereabouts.target}`);
    });
  }
  return { status, whereabouts, out: id };
}

export async function runList({ api, state, label, json }: ListFlags): Promise<void> {
  const rows: string[][] = [];
  const seeds = ['seed'];
  for await (const crawl of listCrawls(new ApiClient(api), { state, label })) {
    if (json) {
      console.log(JSON.stringify(crawl));
      continue;
    }
    rows.push([crawl.id, `${crawl.createdAt.slice(0, 16)}Z`, crawl.state, number(crawl.counts.fetched)]);
    seeds.push(`${crawl.seeds[0]}${crawl.seedCount > 1 ? ` and ${number(crawl.seedCount - 1)} more` : ''}`);
  }
  if (json) return;
  if (rows.length === 0) return console.error('Found no crawls.');
  const lines = table([['id', 'begun', 'state', 'pages'], ...rows]).map((line, row) => `${line}  ${seeds[row]}`);
  console.log(printable(lines.join('\n')));
}

export async function runDelete(id: string, api: string): Promise<void> {
  await new ApiClient(api).json('DELETE', crawlPath(id));
  console.error(`The crawl ${id} is being deleted.`);
}
