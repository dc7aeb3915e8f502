import { hostOf } from '../../model/url.js';
import { urlKey } from '../../storage/keys.js';
import type { Result } from '../../storage/lines.js';
import type { Row } from '../../storage/ports.js';
import type { Grant, UrlRow } from '../../storage/rows.js';
import type { Context } from '../context.js';
import type { Hosts } from '../hosts/hosts.js';
import { ChunkReader } from './chunk-reader.js';
import type { Added, ChunkRow } from './chunks.js';
import { parked } from './chunks.js';
import type { Group, HeldChunk, HostQueue, Task } from './host-queue.js';
import { CHECKS } from './host-queue.js';
import { prefixOf, queueOf } from './queues.js';
import { readAhead } from './read-ahead.js';
import { Window } from './window.js';

/** URL rows that this turn has written and will soon want again. Each saves a read. */
const REMEMBERED_ROWS = 20_000;

/**
 * What waits in a lane, as a turn sees it. The dispatcher asks for the `next` task of one of the `queues` and
 * `start`s it, and a commit `finish`es it. In between, `refresh` does all the reading and deleting, one call at a time.
 */
export class Frontier {
  readonly #window = new Window();
  readonly #reader: ChunkReader;
  readonly #lowGroups = new Set<Group>();
  readonly #parking = new Set<HostQueue>();
  readonly #written = new Map<string, Row<UrlRow>>();
  #uncommitted: Result[] = [];

  constructor(
    private readonly context: Context,
    private readonly hosts: Hosts,
  ) {
    this.#reader = new ChunkReader(context, this.#window);
  }

  /** By host, in the order in which to serve them. */
  get queues(): ReadonlyMap<string, HostQueue> {
    return this.#window.queues;
  }

  /** When the next retry is due. */
  get retryAt(): number {
    return this.#reader.retryAt;
  }

  lookAgain(grant: Grant): void {
    this.#reader.lookAgain(grant);
  }

  /** A group's first task, if one is ready. If the group runs low, the next `refresh` reads more. */
  next(group: Group): Task | undefined {
    if (group.unread + group.more > 0 && group.tasks.length <= this.#window.batch / 2) this.#lowGroups.add(group);
    return group.tasks[0];
  }

  taskOf(id: string): Task | undefined {
    return this.#window.tasks.get(id);
  }

  start(task: Task, now: number): void {
    this.#window.start(task, now);
  }

  finish(tasks: Task[], added: Added): void {
    for (const task of tasks) this.#window.finish(task);
    this.#take(added);
  }

  /** Has the next `refresh` take in the new links of pages that are not committed yet. */
  readAhead(pages: Result[]): void {
    this.#uncommitted.push(...pages.filter(({ links, enqueued }) => links?.length || enqueued));
  }

  /** Sets a host's work aside, where it holds no level open and takes no room. An `unpark` job brings it back. */
  park(queue: HostQueue): void {
    if (this.#parkable(queue).length > 0 || queue.groups.some(({ more }) => more > 0)) this.#parking.add(queue);
  }

  /** `isOpen`: the turn still starts requests, and so wants tasks. */
  needsRefresh(now: number, isOpen: boolean): boolean {
    if (this.#outdated().length > 0) return true;
    return (
      isOpen && (this.#lowGroups.size + this.#parking.size + this.#uncommitted.length > 0 || this.#reader.hasWork(now))
    );
  }

  /** Returns whether the stored frontier has shrunk. */
  async refresh(isOpen: boolean): Promise<boolean> {
    const hasShrunk = this.#outdated().length + this.#parking.size > 0;
    await (isOpen ? this.#readMore() : this.#removeDone());
    return hasShrunk;
  }

  async #readMore(): Promise<void> {
    const pages = this.#uncommitted.splice(0);
    if (pages.length > 0) this.#take(await readAhead(this.context, pages, (id) => this.#window.tasks.has(id)));
    const groups = [...this.#lowGroups];
    const lacking = groups.filter(({ more, unread }) => more > 0 && unread === 0);
    // A query must not overtake a deletion, or it would bring back a chunk that is done.
    const reading = this.#removeDone().then(() => this.#reader.read(lacking));
    if (lacking.length > 0) await reading;
    await Promise.all([reading, this.#readUrls(groups)]);
    for (const group of groups) this.#lowGroups.delete(group);
    await this.#park();
    // Work that takes no request is in no host's queue, and still changes its host's counts.
    const tasks = this.queues.has('') ? [...this.#window.tasks.values()] : [];
    this.hosts.unload(
      new Set([...this.queues.keys(), ...tasks.flatMap(({ url }) => (url ? hostOf(url.value.url) : []))]),
    );
  }

  #take({ chunks, urls }: Added): void {
    for (const row of urls) {
      // A row that was read ahead must not hide the real one, should its commit have come meanwhile.
      if (row.version === 0 && this.#written.has(row.sk)) continue;
      this.#written.delete(row.sk);
      if (this.#written.size < REMEMBERED_ROWS && this.#queueIn(row.value)) this.#written.set(row.sk, row);
    }
    this.#reader.offer(chunks);
  }

  /** Under a page limit the depth loop shares out pages by the ids that chunks list, so those must be exact. */
  #outdated(): HeldChunk[] {
    const isLimited = this.context.crawl.settings.maxPages !== undefined;
    return [...this.#window.shrunk].filter(({ open }) => open.size === 0 || isLimited);
  }

  /** An id is done only once its segment is counted, so the depth loop, which reads chunks and then counts, misses none. */
  async #removeDone(): Promise<void> {
    const { table } = this.context;
    const outdated = this.#outdated();
    const done = outdated.filter(({ open }) => open.size === 0);
    const trimmed = outdated.filter(({ open }) => open.size > 0).map(rowOf);
    this.#window.shrunk.clear();
    for (const chunk of done) this.#window.drop(chunk);
    await Promise.all([table.delete(done.map(({ row }) => row)), table.put(trimmed)]);
  }

  #queueIn(url: UrlRow | undefined): string | undefined {
    const queue = url && queueOf(url, this.context.crawl.lanes);
    return queue?.lane === this.context.lane ? queue.prefix : undefined;
  }

  async #readUrls(groups: Group[]): Promise<void> {
    const { table, crawl, earlier } = this.context;
    const taken = this.#window.takeUnread(groups);
    const urls = new Map<string, Row<UrlRow>>();
    const missing: string[] = [];
    const isIn = (chunk: HeldChunk, prefix?: string): boolean => prefixOf(chunk.row.sk) === prefix;
    for (const [id, chunks] of taken) {
      const row = this.#written.get(id);
      this.#written.delete(id);
      // Another lane may have changed the row since. That is harmless unless it has moved the URL to another queue.
      const prefix = this.#queueIn(row?.value);
      if (row && chunks.every((chunk) => isIn(chunk, prefix))) urls.set(id, row);
      else if (!chunks[0]?.row.value.job) missing.push(id);
    }
    for (const row of await table.get<UrlRow>(missing.map((id) => urlKey(crawl.id, id))))
      if (row) urls.set(row.sk, row);

    const names = [
      ...groups.map(({ queue }) => queue.host),
      ...Array.from(urls.values(), ({ value }) => hostOf(value.url)),
    ];
    const [earlierRows] = await Promise.all([earlier?.rows([...urls.keys()]), this.hosts.load(names.filter(Boolean))]);
    for (const [id, chunks] of taken) {
      const { job } = chunks[0]?.row.value ?? {};
      const url = urls.get(id);
      const prefix = this.#queueIn(url?.value);
      this.#window.read(id, chunks, (chunk) => job !== undefined || isIn(chunk, prefix), {
        url,
        job,
        earlier: earlierRows?.get(id),
      });
    }
  }

  #parkable({ groups }: HostQueue): HeldChunk[] {
    const chunks = groups.flatMap((group) => (group.name === CHECKS ? [] : [...group.chunks]));
    return chunks.filter((chunk) => chunk.open.size > 0 && this.#window.isAtRest(chunk));
  }

  async #park(): Promise<void> {
    const { table } = this.context;
    const queues = [...this.#parking];
    this.#parking.clear();
    if (queues.length === 0) return;
    await this.#reader.read(queues.flatMap(({ groups }) => groups.filter(({ more }) => more > 0)));
    const chunks = queues.flatMap((queue) => (this.hosts.find(queue.host)?.isParked ? this.#parkable(queue) : []));
    const rows = chunks.map(rowOf);
    for (const chunk of chunks) this.#window.drop(chunk);
    for (const queue of queues) queue.restUntil = 0;
    await table.put(rows.map(parked));
    await table.delete(rows);
  }
}

const rowOf = ({ row, open }: HeldChunk): ChunkRow => ({ ...row, value: { ...row.value, ids: [...open] } });
