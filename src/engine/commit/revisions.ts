import { urlKey } from '../../storage/keys.js';
import type { Row } from '../../storage/ports.js';
import type { Job, UrlRow } from '../../storage/rows.js';
import { nextVersion } from '../../storage/table.js';
import type { Context } from '../context.js';
import type { Added, ChunkRow } from '../frontier/chunks.js';
import { toChunks } from '../frontier/chunks.js';
import type { WorkQueue } from '../frontier/queues.js';
import { queueOf } from '../frontier/queues.js';

const ROWS_PER_BATCH = 10_000;

/** Returns `undefined` to leave the row alone. It may be shown its own result. */
export type Revision = (url: UrlRow | undefined) => UrlRow | undefined;

interface Revising {
  id: string;
  revisions: Revision[];
  /** As last seen. If that is out of date, it only costs a refused write. */
  row?: Row<UrlRow>;
  /** It gets a new place in the frontier if it needs work, even in the queue that it was in. */
  requeues: boolean;
  /** Its revisions change an older row whenever they change a newer one, so a stale read misses nothing. */
  mayBeStale: boolean;
}

interface Terms {
  row?: Row<UrlRow>;
  requeue?: boolean;
  mayBeStale?: boolean;
}

/**
 * The only way in which URL rows change: all that one segment does to them, and to the frontier. The rows are written
 * first and then the chunks that list them. A crash in between loses nothing, since the segment is then replayed, and
 * a replay lists every row that it touches, whoever changed it.
 */
export class Revisions {
  readonly #rows = new Map<string, Revising>();
  readonly #chunks: ChunkRow[] = [];

  /** `source` names the segment. */
  constructor(
    private readonly context: Context,
    readonly source: string,
    private readonly isReplay: boolean,
  ) {}

  revise(id: string, revision: Revision, { row, requeue = false, mayBeStale = false }: Terms = {}): void {
    const revising = this.#rows.get(id) ?? { id, revisions: [], requeues: this.isReplay, mayBeStale: !this.isReplay };
    this.#rows.set(id, revising);
    revising.revisions.push(revision);
    revising.row ??= row;
    revising.requeues ||= requeue;
    revising.mayBeStale &&= mayBeStale;
  }

  addJob(queue: WorkQueue, job: Job): void {
    this.addChunks(toChunks(this.context.crawl.id, this.source, queue, job));
  }

  addChunks(rows: ChunkRow[]): void {
    for (const row of rows) if (!this.#chunks.some(({ sk }) => sk === row.sk)) this.#chunks.push(row);
  }

  /** As it stands after `save`. */
  rowOf(id: string): UrlRow | undefined {
    return this.#rows.get(id)?.row?.value;
  }

  async save(): Promise<Added> {
    const { table } = this.context;
    const all = [...this.#rows.values()];
    for (let start = 0; start < all.length; start += ROWS_PER_BATCH) {
      await this.#write(all.slice(start, start + ROWS_PER_BATCH));
    }
    const urls = all.flatMap(({ row, requeues }) => (row && requeues ? row : []));
    const chunks = this.#chunks.concat(this.#listing(urls));
    await table.put(chunks);
    return { chunks, urls };
  }

  /** The rows that `save` would create, with their chunks. It writes nothing. */
  async preview(isWanted: (id: string) => boolean): Promise<Added> {
    const wanted = [...this.#rows.values()].filter(({ id }) => isWanted(id));
    await this.#read(wanted, false);
    const urls = wanted.flatMap((revising) => {
      const value = !revising.row && revised(revising);
      return value ? { value, version: 0, ...urlKey(this.context.crawl.id, revising.id) } : [];
    });
    return { chunks: this.#listing(urls), urls };
  }

  #listing(urls: Row<UrlRow>[]): ChunkRow[] {
    const { crawl } = this.context;
    const queues = new Map<string, { queue: WorkQueue; ids: string[] }>();
    for (const { sk: id, value } of urls) {
      const queue = queueOf(value, crawl.lanes);
      if (!queue) continue;
      const name = queue.lane + queue.prefix;
      const listed = queues.get(name) ?? { queue, ids: [] };
      queues.set(name, listed);
      listed.ids.push(id);
    }
    return [...queues.values()].flatMap(({ queue, ids }) => toChunks(crawl.id, this.source, queue, ids));
  }

  async #write(batch: Revising[]): Promise<void> {
    const { table, crawl } = this.context;
    // A refused write is billed and a stale read costs a tenth of one, so read first.
    const unread = (stale: boolean): Revising[] => batch.filter(({ row, mayBeStale }) => !row && mayBeStale === stale);
    await Promise.all([this.#read(unread(true), true), this.#read(unread(false), false)]);
    for (let open = batch; open.length > 0; ) {
      const writes = open.flatMap((revising) => {
        const before = revising.row?.value;
        const after = revised(revising);
        if (!after || after === before) return [];
        revising.requeues ||= !before || queueOf(before, crawl.lanes)?.prefix !== queueOf(after, crawl.lanes)?.prefix;
        return { revising, row: nextVersion(urlKey(crawl.id, revising.id), revising.row, after) };
      });
      const written = await table.swap(writes.map(({ row }) => row));
      for (const [i, { revising, row }] of writes.entries()) if (written[i]) revising.row = row;
      open = writes.flatMap(({ revising }, i) => (written[i] ? [] : revising));
      await this.#read(open, false);
    }
  }

  async #read(batch: Revising[], stale: boolean): Promise<void> {
    const { table, crawl } = this.context;
    const rows = await table.get<UrlRow>(
      batch.map(({ id }) => urlKey(crawl.id, id)),
      { stale },
    );
    for (const [i, revising] of batch.entries()) revising.row = rows[i];
  }
}

const revised = ({ revisions, row }: Revising): UrlRow | undefined =>
  revisions.reduce((url, revise) => revise(url) ?? url, row?.value);
