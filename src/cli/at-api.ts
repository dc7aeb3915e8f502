import { ApiClient } from '../client/client.js';
import { askToStop, beginRun, followRun } from '../client/crawls.js';
import { RemoteSource } from '../client/remote-source.js';
import { messageOf } from '../model/errors.js';
import { atApi } from '../results/whereabouts.js';
import { tell } from './terminal.js';
import type { CrawlRun, RunResult, Target } from './types.js';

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
    tell(`${flags.resume ? 'Resumed' : 'Started'} the crawl ${id}. Ctrl-C stops it.`);
    status = await followRun(client, status, { signal, onProgress }).catch((error: unknown) => {
      throw new Error(`${messageOf(error)}\nThe crawl may be going on. See: ripplecrawl status ${whereabouts.target}`);
    });
  }
  return { status, whereabouts, out: id };
}
