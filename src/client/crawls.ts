import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Brief } from '../api/schemas.js';
import type { Options } from '../model/options.js';
import type { Seeds } from '../model/seeds.js';
import type { CrawlStatus } from '../model/status.js';
import type { ApiClient } from './client.js';
import { crawlPath } from './remote-source.js';
import { sendSeeds } from './send-seeds.js';

export interface RemoteRun {
  options: Options;
  seeds: Seeds;
  /** The id of the crawl to go on with. */
  resume?: string;
  retryFailed?: boolean;
  /** The id of an earlier crawl to consult. Its seeds hold if there are none here. */
  since?: string;
  /** As `since`, with no request made. */
  replay?: string;
  /** Gives up, as long as the seeds are on their way. */
  signal?: AbortSignal;
}

/** Each look at a stack is billed, so they grow rarer as the crawl goes on. */
const POLL_MS = { least: 100, most: 2000 };

/** Starts or resumes a crawl, and does not wait for it. */
export async function beginRun(client: ApiClient, run: RemoteRun): Promise<CrawlStatus> {
  const { options, resume, retryFailed, since, replay, signal } = run;
  const path = resume === undefined ? undefined : `${crawlPath(resume)}/resume`;
  const body = { ...options, ...(await sendSeeds(client, run.seeds, signal)), retryFailed, since, replay };
  signal?.throwIfAborted();
  if (path) return client.json('POST', path, { body, once: true });
  return client.json('POST', 'crawls', { body, headers: { 'idempotency-key': randomUUID() } });
}

export function askToStop(client: ApiClient, id: string): Promise<CrawlStatus> {
  return client.json('POST', `${crawlPath(id)}/stop`);
}

/** Waits for the end of a run. The signal stops the crawl, resumably. */
export async function followRun(
  client: ApiClient,
  begun: CrawlStatus,
  { signal, onProgress }: { signal?: AbortSignal; onProgress?(status: CrawlStatus): void } = {},
): Promise<CrawlStatus> {
  let status = begun;
  let since = Date.now();
  let stop = signal;
  while (status.state === 'running') {
    onProgress?.(status);
    const pauseMs = Math.min(POLL_MS.least + (Date.now() - since) / 20, POLL_MS.most);
    await sleep(pauseMs, undefined, { signal: stop }).catch(() => {});
    if (stop?.aborted) {
      [stop, since] = [undefined, Date.now()];
      status = await askToStop(client, status.id);
    } else {
      status = await client.json('GET', crawlPath(status.id));
    }
  }
  return status;
}

/** Newest first. */
export async function* listCrawls(
  client: ApiClient,
  filter: { state?: string; label?: string[] },
): AsyncGenerator<Brief> {
  let cursor: string | undefined;
  do {
    const query = { ...filter, limit: '100', cursor };
    const { crawls, next } = await client.json<{ crawls: Brief[]; next?: string }>('GET', 'crawls', { query });
    yield* crawls;
    cursor = next;
  } while (cursor !== undefined);
}
