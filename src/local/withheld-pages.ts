import { sum } from '../model/counts.js';
import { idOf } from '../model/request.js';
import { hostOf } from '../model/url.js';
import { cut, type StoredPage, toStoredPage } from '../results/stored-page.js';
import type { HealthState } from '../storage/host-rows.js';
import type { Result, Segment } from '../storage/lines.js';
import { recordsIn } from '../storage/segment.js';

/** Nothing clears the last pages of a host that is done, so in a crawl of many hosts the oldest have to make room. */
const MOST_PAGES = 200;
const MOST_BYTES = 32 * 1024 * 1024;

interface CommittedPage {
  result: Result;
  /** Its gzipped WARC record. */
  member?: Buffer;
}

/**
 * A block page is committed like any other, and its record is withdrawn once the block is noticed. A program cannot take
 * back a page that it has been given, so this withholds each one until the host's later answers have shown it to be real.
 */
export class WithheldPages {
  /** By the URL's id, oldest first. */
  readonly #pages = new Map<string, CommittedPage>();

  /** Takes in a segment, and returns the pages, of this or an earlier one, that are now known to be real. */
  clearedBy(segment: Segment): StoredPage[] {
    const { head, warc } = segment;
    for (const id of head.spoiled?.ids ?? []) this.#pages.delete(id);
    const cleared: CommittedPage[] = [];
    for (const [id, page] of this.#pages) {
      const host = head.hosts[hostOf(page.result.request.url)];
      if (!host || mayBeWithdrawn(page.result, host.health)) continue;
      this.#pages.delete(id);
      cleared.push(page);
    }
    for (const result of recordsIn(segment)) {
      const id = idOf(result.request);
      const member = cut(warc, result.warc);
      this.#pages.delete(id);
      if (!mayBeWithdrawn(result, head.hosts[hostOf(result.request.url)]?.health)) cleared.push({ result, member });
      // A copy, since a slice would keep the whole segment in memory.
      else this.#pages.set(id, { result, member: member && Buffer.from(member) });
    }
    return [...this.#beyond(MOST_PAGES), ...cleared].map(toPage);
  }

  /** At the end of a run, the records stand as they are. */
  rest(): StoredPage[] {
    return this.#beyond(0).map(toPage);
  }

  /** Gives up the oldest pages, until no more than `most` are left and they fit in memory. */
  #beyond(most: number): CommittedPage[] {
    let bytes = sum(Array.from(this.#pages.values(), sizeOf));
    const oldest: CommittedPage[] = [];
    for (const [id, page] of this.#pages) {
      if (this.#pages.size <= most && bytes <= MOST_BYTES) break;
      this.#pages.delete(id);
      bytes -= sizeOf(page);
      oldest.push(page);
    }
    return oldest;
  }
}

/** A host's first page stands, since there is no other to compare it with. */
function mayBeWithdrawn({ request }: Result, health: HealthState | undefined): boolean {
  if (!health) return false;
  if (health.trouble) return true;
  const isComparable = health.doubt !== undefined || health.controls.some(({ url }) => url !== request.url);
  return isComparable && health.suspects.some(({ id }) => id === idOf(request));
}

const sizeOf = ({ member }: CommittedPage): number => member?.length ?? 0;

const toPage = ({ result, member }: CommittedPage): StoredPage =>
  toStoredPage({ request: result.request, result }, member);
