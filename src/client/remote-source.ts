import { isCrawlId } from '../api/ids.js';
import { NotFoundError } from '../model/errors.js';
import { quote } from '../model/request.js';
import type { CrawlStatus } from '../model/status.js';
import type { Batch, CrawlSource, Entry } from '../results/source.js';
import type { ByteRange } from '../storage/ports.js';
import type { ApiClient } from './client.js';

export function crawlPath(id: string): string {
  if (isCrawlId(id)) return `crawls/${id}`;
  throw new NotFoundError(`${quote(id)} is not the id of a crawl. With --api, a crawl is named by its id.`);
}

/** A crawl on a stack or on `serve`. On a stack, bodies come straight from S3. */
export class RemoteSource implements CrawlSource {
  readonly #path: string;
  /** Batches that came along with an earlier one, by cursor. */
  #ahead = new Map<string | undefined, Batch>();

  constructor(
    private readonly client: ApiClient,
    id: string,
  ) {
    this.#path = crawlPath(id);
  }

  status(): Promise<CrawlStatus> {
    return this.client.json('GET', this.#path);
  }

  async batch(cursor?: string): Promise<Batch> {
    const held = this.#ahead.get(cursor);
    this.#ahead.delete(cursor);
    if (held) return held;
    const { batches } = await this.client.json<{ batches: [Batch, ...Batch[]] }>(
      'GET',
      `${this.#path}/source/batches`,
      { query: { cursor } },
    );
    this.#ahead = new Map(batches.slice(1).map((batch, before) => [batches[before]?.next, batch]));
    return batches[0];
  }

  async find(key: string): Promise<Entry | undefined> {
    return (await this.client.json<{ entry?: Entry }>('GET', `${this.#path}/source/entry`, { query: { key } })).entry;
  }

  async read(blob: string, range?: ByteRange): Promise<Buffer> {
    const headers = range && { range: `bytes=${range.offset}-${range.offset + range.length - 1}` };
    const { status, body } = await this.client.send('GET', `${this.#path}/source/warc`, { query: { blob }, headers });
    // A server is free to ignore a range.
    return range && status !== 206 ? body.subarray(range.offset, range.offset + range.length) : body;
  }
}
