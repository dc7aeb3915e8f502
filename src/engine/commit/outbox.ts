import type { Share } from '../../http/budget.js';
import { sum } from '../../model/counts.js';
import { LeaseLost } from '../../model/errors.js';
import { hostOf } from '../../model/url.js';
import { fenceFormat1 } from '../../storage/format-1.js';
import type { Expansion, Result, Segment, SegmentId } from '../../storage/lines.js';
import { EMPTY_HEAD } from '../../storage/lines.js';
import type { Grant } from '../../storage/rows.js';
import type { Draft } from '../../storage/segment.js';
import { readSegment, writeSegment } from '../../storage/segment.js';
import type { Context } from '../context.js';
import type { Added } from '../frontier/chunks.js';
import type { HostQueue, Task } from '../frontier/host-queue.js';
import { isReadAhead } from '../frontier/read-ahead.js';
import type { Hosts } from '../hosts/hosts.js';
import { compared } from '../recrawl/compare.js';
import { THROWS_TO_STOP } from '../run-limits.js';
import type { Timing } from '../timing.js';
import type { Lease } from '../worker/lease.js';
import { apply } from './apply.js';
import { closeLoops } from './redirect-loops.js';

/** A task's line, which waits for the next segment. */
export interface Finished extends Draft {
  task: Task;
  share?: Share;
}

const BYTES_PER_LINK = 100;
/** What a stored page's links are taken to be, before they are read. */
const LINKS_PER_PAGE = 100;

/** What a turn has done and not yet committed. */
export class Outbox {
  #finished: Finished[] = [];
  #spoiled: string[] = [];
  /** How many of them `takeForReadingAhead` has given. */
  #given = 0;
  #bytes = 0;
  #throws = 0;
  /** When the first line came. */
  openedAt = Infinity;
  /** The hosts of the lines. */
  readonly queues = new Set<HostQueue>();

  constructor(
    private readonly context: Context,
    private readonly lease: Lease,
    private readonly hosts: Hosts,
    private readonly timing: Timing,
  ) {}

  get isEmpty(): boolean {
    return this.#finished.length + this.#spoiled.length === 0;
  }

  /** A handler that throws on every page is to be seen soon. */
  get isFull(): boolean {
    const { segmentLines, segmentBytes } = this.timing;
    return this.#finished.length >= segmentLines || this.#bytes >= segmentBytes || this.#throws >= THROWS_TO_STOP;
  }

  add(finished: Finished): void {
    const bytes = this.#weigh(finished);
    finished.share?.resize(bytes);
    this.#finished.push(finished);
    this.#bytes += bytes;
    if (finished.line.kind === 'result' && finished.line.reason === 'handler') this.#throws++;
    this.queues.add(finished.task.group.queue);
    this.openedAt = Math.min(this.openedAt, this.context.clock.now());
  }

  /** The lines that have come since the last call, unless some line would bring more work than reading ahead does. */
  takeForReadingAhead(): Result[] | undefined {
    const lines = this.#finished.slice(this.#given).map(({ line, task }) => (task.isSpoiled ? undefined : line));
    if (this.#spoiled.length > 0 || !lines.every((line) => line !== undefined && isReadAhead(line))) return undefined;
    this.#given = this.#finished.length;
    return lines as Result[];
  }

  /** Has a URL of an earlier segment asked for again. */
  spoil(id: string): void {
    this.#spoiled.push(id);
    this.openedAt = Math.min(this.openedAt, this.context.clock.now());
  }

  /** Closes a segment and commits it. One call at a time. */
  async commit({ foundLimit }: Grant): Promise<{ segment: Segment; tasks: Task[]; added: Added }> {
    const { context, hosts, lease } = this;
    const drafts = this.#finished.splice(0).map(unlessSpoiled);
    const tasks = drafts.map(({ task }) => task);
    for (const task of tasks) task.stage = 'committing';
    this.#bytes = this.#throws = this.#given = 0;
    this.openedAt = Infinity;
    this.queues.clear();

    for (const { line, task } of drafts) if (line.kind !== 'job' && task.url?.version === 0) line.isAhead = true;
    await this.#closeLoops(drafts);
    this.#planLinks(drafts, foundLimit - lease.lane.tally.found);
    for (const { line } of drafts) if (line.kind !== 'job') hosts.count(line);
    const head = hosts.takeChanges();
    if (this.#spoiled.length > 0) head.spoiled = { ids: this.#spoiled.splice(0), at: context.clock.now() };
    // The cookies go first, so that no page is committed without the session that its links need.
    await hosts.sessions.save();
    const segment = await writeSegment(context.blobs, this.#id, head, drafts);
    if (!segment) throw new LeaseLost();
    for (const { share } of drafts) share?.release();

    const seen = new Map(tasks.flatMap(({ id, url }) => (url?.version ? [[id, url]] : [])));
    const added = await apply(context, lease, segment, seen);
    hosts.committed(head);
    return { segment, tasks, added };
  }

  /**
   * Finishes the segment that the lane's last worker may have committed. If it has not, an empty one takes the
   * number, so that the worker cannot commit later should it still be alive.
   */
  async replay(): Promise<Segment> {
    const { context, lease } = this;
    const { blobs, crawl } = context;
    if (crawl.format === 1) await fenceFormat1(blobs, this.#id);
    else await writeSegment(blobs, this.#id, EMPTY_HEAD, []);
    const segment = await readSegment(blobs, this.#id);
    // The URLs that the segment was first to find have to be read again, to be counted and listed.
    context.memory.known.clear();
    await apply(context, lease, segment);
    const [blob] = segment.lines.flatMap(({ line }) => (line.kind === 'result' && line.warc?.blob) || []);
    return { ...segment, warc: blob ? await blobs.read(blob) : undefined };
  }

  get #id(): SegmentId {
    return { crawl: this.context.crawl.id, lane: this.context.lane, seq: this.lease.lane.seq };
  }

  async #closeLoops(drafts: Finished[]): Promise<void> {
    const { context, hosts } = this;
    const results = drafts.flatMap(({ line }) => (line.kind === 'result' ? line : []));
    const loops = await closeLoops(context, results, (host) => hosts.get(host).session.cookies.changedAt);
    for (const draft of drafts) {
      const loop = loops.find((line) => line === draft.line);
      if (loop) Object.assign(draft, await compared(context, { line: loop, warc: draft.warc }, draft.task.earlier));
    }
  }

  /** Says in each line how its links are to be followed, so that a replay does the same. */
  #planLinks(drafts: Finished[], room: number): void {
    const { memory } = this.context;
    const lines = drafts.flatMap(({ line }) => (line.kind === 'result' || line.kind === 'expansion' ? line : []));
    const linksOf = (line: Result | Expansion): number =>
      line.kind === 'result' ? (line.links?.length ?? 0) : LINKS_PER_PAGE;
    const fits = sum(lines.map(linksOf)) < room;
    let left = room;
    for (const line of lines) {
      if (this.hosts.get(hostOf(line.request.url)).maySpread) line.spreads = true;
      if (fits) continue;
      if (left <= 0) line.defers = true;
      else
        left -=
          line.kind === 'result' ? (line.links?.filter((url) => !memory.known.has(url)).length ?? 0) : LINKS_PER_PAGE;
    }
  }

  #weigh({ line, warc, warcBefore }: Finished): number {
    if (line.kind === 'job') return line.job.kind === 'check' ? 0 : this.timing.segmentBytes;
    if (line.kind !== 'result') return LINKS_PER_PAGE * BYTES_PER_LINK;
    const fromCode = line.data || line.enqueued ? JSON.stringify([line.data, line.enqueued]).length : 0;
    return (warc?.length ?? 0) + (warcBefore?.length ?? 0) + (line.links?.length ?? 0) * BYTES_PER_LINK + fromCode;
  }
}

function unlessSpoiled(finished: Finished): Finished {
  const { task, line, share } = finished;
  if (!task.isSpoiled || line.kind !== 'result') return finished;
  task.onSpoiled?.();
  const { request, was, requested } = line;
  return { task, share, line: { kind: 'reset', request, was, requested, retracts: false } };
}
