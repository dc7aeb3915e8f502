import type { Share } from '../../http/budget.js';
import { LeaseLost } from '../../model/errors.js';
import type { Row } from '../../storage/ports.js';
import type { Work } from '../../storage/rows.js';
import { EMPTY_HEAD, type Line, readSegment, type Segment, writeSegment } from '../../storage/segment.js';
import type { Context } from '../context.js';
import type { HostQueue, Task } from '../frontier/host-queue.js';
import type { Hosts } from '../hosts/hosts.js';
import type { Timing } from '../timing.js';
import type { Lease } from '../worker/lease.js';
import { apply } from './apply.js';
import { closeLoops } from './redirect-loops.js';

export interface Outcome {
  task: Task;
  line: Line;
  warc?: Buffer;
  share?: Share;
}

const BYTES_PER_LINK = 100;

/** What a turn has done and not yet committed. */
export class Outbox {
  #outcomes: Outcome[] = [];
  #bytes = 0;
  /** When the first outcome came. */
  openedAt = Infinity;
  /** The hosts of the outcomes. */
  readonly queues = new Set<HostQueue>();

  constructor(
    private readonly context: Context,
    private readonly lease: Lease,
    private readonly hosts: Hosts,
    private readonly timing: Timing,
  ) {}

  get isEmpty(): boolean {
    return this.#outcomes.length === 0;
  }

  get isFull(): boolean {
    return this.#outcomes.length >= this.timing.segmentLines || this.#bytes >= this.timing.segmentBytes;
  }

  add(outcome: Outcome): void {
    const bytes = this.#weigh(outcome);
    outcome.share?.resize(bytes);
    this.#outcomes.push(outcome);
    this.#bytes += bytes;
    this.queues.add(outcome.task.group.queue);
    this.openedAt = Math.min(this.openedAt, this.context.clock.now());
  }

  /** Closes a segment and commits it. One call at a time. */
  async commit(): Promise<{ segment: Segment; tasks: Task[]; work: Row<Work>[] }> {
    const { context, hosts, lease } = this;
    const outcomes = this.#outcomes;
    this.#outcomes = [];
    this.#bytes = 0;
    this.openedAt = Infinity;
    this.queues.clear();

    const results = outcomes.flatMap(({ line, task }) => (line.kind === 'result' ? { line, task } : []));
    const lines = results.map(({ line }) => line);
    await closeLoops(context, lines, (host) => hosts.get(host).cookies.version);
    for (const { line, task } of results) {
      const host = hosts.get(task.group.queue.host);
      host.count(line);
      hosts.touch(host);
    }
    const id = { crawl: context.crawl.id, lane: context.lane, seq: lease.lane.seq };
    const segment = await writeSegment(context.blobs, id, hosts.takeChanges(), outcomes);
    if (!segment) throw new LeaseLost();
    for (const { share } of outcomes) share?.release();

    const tasks = outcomes.map(({ task }) => task);
    const seen = new Map(tasks.flatMap(({ id, url }) => (url ? [[id, url]] : [])));
    return { segment, tasks, work: await apply(context, lease, segment, seen) };
  }

  /**
   * Finishes the segment that the lane's last worker may have committed. If it has not, an empty one takes the
   * number, so that the worker cannot commit later should it still be alive.
   */
  async replay(): Promise<Segment> {
    const { context, lease } = this;
    const id = { crawl: context.crawl.id, lane: context.lane, seq: lease.lane.seq };
    const segment = (await writeSegment(context.blobs, id, EMPTY_HEAD, [])) ?? (await readSegment(context.blobs, id));
    // The URLs that the segment was first to find have to be read again, to be counted.
    context.memory.known.clear();
    await apply(context, lease, segment);
    const [blob] = segment.lines.flatMap(({ line }) => (line.kind === 'result' && line.warc?.blob) || []);
    return { ...segment, warc: blob ? await context.blobs.read(blob) : undefined };
  }

  #weigh({ line, warc }: Outcome): number {
    if (line.kind === 'job') return this.timing.segmentBytes;
    if (line.kind === 'expansion') return line.record.length;
    const fromCode = line.data || line.enqueued ? JSON.stringify([line.data, line.enqueued]).length : 0;
    return (warc?.length ?? 0) + (line.links?.length ?? 0) * BYTES_PER_LINK + fromCode;
  }
}
