import { pMapIterable } from 'p-map';
import { POOL_CONCURRENCY } from '../../page/pool.js';
import { type MemberReader, memberReader } from '../bodies.js';
import { type Converted, convert } from '../convert.js';
import type { Conversion } from '../convert.task.js';
import { type CrawlSource, type Entry, walk } from '../source.js';
import { filterOf } from './filters.js';
import type { ExportOptions, ExportRequest } from './options.js';

export interface ExportTotals {
  /** Rows, chunks, WARC responses, pages or files. */
  written: number;
  /** CSV cells that were cut to what Excel can hold. */
  cutCells: number;
  /** Pages that could not be converted. */
  unconverted: number;
  /** With `content`, and if any page was converted: on how many the selector matched. */
  matched?: number;
  /** Of a sync: the files that were up to date, and those that it deleted. */
  unchanged?: number;
  deleted?: number;
}

/** An entry's place in the walk of a crawl that has ended. */
export interface Position {
  cursor?: string;
  index: number;
}

/** Where a part begins and ends, for an export that is written in parts. */
export interface PartBounds {
  from: Position;
  /** It ends once it has taken in about this many bytes, or its time is up. */
  mostBytes: number;
  isTimeUp(): boolean;
}

export interface SelectedPage extends Entry {
  position: Position;
  forms: Converted;
}

/** What a record is taken to add to a part, beside its body, links and data. */
const RECORD_BYTES = 500;

/** What every format reads: the entries that pass the filters, in order, and what became of them. */
export class Selection {
  readonly totals: ExportTotals = { written: 0, cutCells: 0, unconverted: 0 };
  /** The crawl's files that could not be read. */
  readonly damaged = new Set<string>();
  #stoppedAt?: Position;
  #walkedTo?: Position;

  constructor(
    readonly source: CrawlSource,
    private readonly options: ExportRequest & Pick<ExportOptions, 'onFault' | 'signal'>,
    private readonly bounds?: PartBounds,
  ) {}

  /** Where the next part begins, unless the walk has come to its end. */
  get next(): Position | undefined {
    return this.#stoppedAt ?? this.#walkedTo;
  }

  /** With `forms`, each body is read and converted, on the pool. A page whose conversion fails comes without them. */
  async *pages(forms?: Conversion['forms'], isWanted?: (entry: Entry) => boolean): AsyncGenerator<SelectedPage> {
    const { bounds } = this;
    let bytes = 0;
    for await (const pages of forms ? this.#converted(forms, isWanted) : this.#batches(isWanted)) {
      for (const page of pages) {
        this.options.signal?.throwIfAborted();
        if (bounds && bytes > 0 && (bytes >= bounds.mostBytes || bounds.isTimeUp())) {
          this.#stoppedAt = page.position;
          return;
        }
        if (bounds) bytes += bytesOf(page);
        this.#count(page);
        yield page;
      }
    }
  }

  #count({ request, result, forms: { member, hasMatch, fault, isDamaged } }: SelectedPage): void {
    if (member && this.options.content) this.totals.matched = (this.totals.matched ?? 0) + Number(hasMatch === true);
    if (result?.warc && isDamaged) this.damaged.add(result.warc.blob);
    else if (fault !== undefined) {
      this.totals.unconverted++;
      this.options.onFault?.(request.url, fault);
    }
  }

  async *#batches(isWanted?: (entry: Entry) => boolean): AsyncGenerator<SelectedPage[]> {
    const passes = await filterOf(this.source, this.options);
    const { from = { index: 0 }, isTimeUp } = this.bounds ?? {};
    // A part's `Position` counts all the entries of a batch, so none may be left out then.
    const wanted = this.bounds ? undefined : passes;
    for await (const { entries, cursor, next, damaged } of walk(this.source, from.cursor, wanted)) {
      this.options.signal?.throwIfAborted();
      for (const file of damaged ?? []) this.damaged.add(file);
      const first = cursor === from.cursor ? from.index : 0;
      yield entries
        .map(({ request, result }, index) => ({ request, result, position: { cursor, index }, forms: {} }))
        .filter((page, index) => index >= first && passes(page) && isWanted?.(page) !== false);
      if (next === undefined || !isTimeUp?.()) continue;
      this.#walkedTo = { cursor: next, index: 0 };
      return;
    }
  }

  #converted(forms: Conversion['forms'], isWanted?: (entry: Entry) => boolean): AsyncIterable<SelectedPage[]> {
    const { content, remove, links, chunkSize } = this.options;
    const conversion = { forms, content, remove, links, chunkSize };
    return pMapIterable(
      withReaders(this.source, this.#batches(isWanted)),
      async ({ page, read }) => {
        const place = page.result?.warc;
        if (place) page.forms = await convert(page.request, await read(place), conversion);
        return [page];
      },
      { concurrency: POOL_CONCURRENCY, backpressure: 2 * POOL_CONCURRENCY },
    );
  }
}

async function* withReaders(
  source: CrawlSource,
  batches: AsyncIterable<SelectedPage[]>,
): AsyncGenerator<{ page: SelectedPage; read: MemberReader }> {
  for await (const pages of batches) {
    const read = memberReader(source, pages);
    for (const page of pages) yield { page, read };
  }
}

function bytesOf({ result, forms }: SelectedPage): number {
  const body = forms.member ? (result?.bytes ?? 0) : 0;
  return RECORD_BYTES + body + JSON.stringify([result?.data, result?.links]).length;
}
