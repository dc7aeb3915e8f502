import type { Counts } from '../../model/counts.js';
import type { Row } from '../../storage/ports.js';
import type { Job, UrlRow } from '../../storage/rows.js';
import type { ChunkRow } from './chunks.js';
import { levelPrefix, PAGES, prefixOf, RETRIES, rangeOf } from './queues.js';

/** A chunk that a turn holds, until all of its ids are done. */
export interface HeldChunk {
  row: ChunkRow;
  group: Group;
  /** The ids that are not done, and those of them whose URL rows are yet to be read. A job's id is its row's key. */
  open: Set<string>;
  unread: string[];
}

/** One URL or job, from reading its row until its segment is committed. */
export interface Task {
  id: string;
  group: Group;
  /** The chunks that list it in the right queue. There are several only after a replay. */
  chunks: HeldChunk[];
  /** Chunks that were found to list it after it had started. It is read again for them afterwards. */
  later: HeldChunk[];
  stage: 'ready' | 'started' | 'committing';
  url?: Row<UrlRow>;
  job?: Job;
  /** Its row in the earlier crawl. */
  earlier?: UrlRow;
  /** An outage or a block has spoiled its answer. */
  isSpoiled?: boolean;
  /** Gives back the page of quota that its result holds. */
  onSpoiled?(): void;
}

/** One host's work of one range and depth. */
export interface Group {
  queue: HostQueue;
  /** Orders a host's groups. Except for retries, it is the prefix of the chunks' keys. */
  name: string;
  depth: number;
  /** Only new pages keep to the depth limit. */
  isPages: boolean;
  needsQuota: boolean;
  /** Ready to start. */
  tasks: Task[];
  chunks: Set<HeldChunk>;
  /** How many ids of its chunks are unread. */
  unread: number;
  /** Not 0 if the table has chunks of this group that are not held. It rises with each one turned away. */
  more: number;
}

/** Sorts last, so that a host is checked only when no request is left that would tell as much. */
export const CHECKS = 'x';

const hasWaiting = ({ tasks, unread, more }: Group): boolean => tasks.length + unread + more > 0;

/** What a turn knows of one host's work: free work first, then retries, then new pages, each shallowest first. */
export class HostQueue {
  groups: Group[] = [];
  /** Started tasks, by depth. */
  readonly started: Counts = {};
  /** There is no use in asking the host before this. */
  restUntil = 0;
  servedSince?: number;

  /** `host` is empty for the work that takes no request. */
  constructor(readonly host: string) {}

  /** The shallowest depth from which more of this host's pages may yet come. */
  get openDepth(): number {
    return Math.min(...Object.keys(this.started).map(Number));
  }

  groupFor({ sk, value: { depth, free, job } }: ChunkRow): Group {
    const range = rangeOf(sk);
    const retries = `${levelPrefix(range, depth)}${free ? 'free' : ''}`;
    const name = job?.kind === 'check' ? CHECKS : range === RETRIES ? retries : prefixOf(sk);
    const found = this.groups.find((group) => group.name === name);
    if (found) return found;
    const kind = { name, depth, isPages: range === PAGES, needsQuota: !free };
    const group: Group = { queue: this, ...kind, tasks: [], chunks: new Set(), unread: 0, more: 0 };
    this.groups.push(group);
    this.groups.sort((a, b) => (a.name < b.name ? -1 : 1));
    return group;
  }

  firstGroup(allows: (group: Group) => boolean): Group | undefined {
    return this.groups.find((group) => hasWaiting(group) && allows(group));
  }
}
