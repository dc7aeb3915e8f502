import type { CrawlStatus } from '../../model/status.js';
import type { ByteRange } from '../../storage/ports.js';
import type { Batch, CrawlSource, Entry } from '../source.js';

/** What can be read of a crawl. A walk of it does not end in an error, and the damaged files are noted here. */
export class IntactPart implements CrawlSource {
  readonly damaged = new Set<string>();

  constructor(private readonly source: CrawlSource) {}

  async batch(cursor?: string): Promise<Batch> {
    const { damaged = [], ...batch } = await this.source.batch(cursor);
    for (const file of damaged) this.damaged.add(file);
    return batch;
  }

  status = (): Promise<CrawlStatus> => this.source.status();
  find = (key: string): Promise<Entry | undefined> => this.source.find(key);
  read = (blob: string, range?: ByteRange): Promise<Buffer> => this.source.read(blob, range);
}
