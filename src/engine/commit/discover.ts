import { type Provenance, provenanceOf, type QueuedUrl } from '../../model/queued-url.js';
import { digest, keyOf } from '../../model/request.js';
import { urlKey } from '../../storage/keys.js';
import type { Row } from '../../storage/ports.js';
import type { UrlRow, Work } from '../../storage/rows.js';
import type { Context } from '../context.js';
import { revise } from './revise.js';

const BATCH = 2000;
const EXTERNAL_RANK = 1e9;

/** Lower is better. Any way to a URL as a page beats the way to it as a link that is only checked. */
const rankOf = (trail: Provenance): number => trail.depth + (trail.role === 'external' ? EXTERNAL_RANK : 0);

/** The URL row after a lead to it, or `undefined` if the lead adds nothing. The first request for a key stays. */
export function improve(url: UrlRow | undefined, lead: QueuedUrl): UrlRow | undefined {
  if (!url) return { ...lead, state: 'pending', attempts: 0, failures: 0 };
  const round = url.round ?? 0;
  const forced = (lead.round ?? 0) > round;
  if (rankOf(lead) >= rankOf(url)) return forced ? { ...url, round: lead.round, hops: lead.hops } : undefined;
  const promoted = url.role !== lead.role;
  return { ...url, ...provenanceOf(lead), round: forced ? lead.round : promoted ? round + 1 : url.round };
}

/** Gathers leads, and takes those that are new, nearer or forced into the crawl. */
export class Discovery {
  readonly #context: Context;
  readonly #leads = new Map<string, QueuedUrl>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** Whether a lead of this depth would add nothing. It is cheap, and true of most links. */
  has(key: string, depth: number): boolean {
    const known = this.#context.memory.known.get(key);
    if (known !== undefined && known <= depth) return true;
    const gathered = this.#leads.get(key);
    return gathered !== undefined && rankOf(gathered) <= depth;
  }

  add(lead: QueuedUrl): void {
    const key = keyOf(lead);
    if (!lead.round && this.has(key, rankOf(lead))) return;
    const rival = this.#leads.get(key);
    const best = rival && rankOf(rival) <= rankOf(lead) ? rival : lead;
    const round = Math.max(rival?.round ?? 0, lead.round ?? 0);
    this.#leads.set(key, round ? { ...best, round, hops: lead.hops } : best);
  }

  /** Returns the work rows added, and how many URLs `finder` was the first to find. */
  async save(finder?: string): Promise<{ work: Row<Work>[]; found: number }> {
    const { table, crawl, memory } = this.#context;
    const leads = [...this.#leads];
    const work: Row<Work>[] = [];
    let found = 0;
    for (let start = 0; start < leads.length; start += BATCH) {
      const revisions = leads.slice(start, start + BATCH).map(([key, lead]) => {
        lead.foundBy ??= finder;
        return {
          id: digest(key),
          change: (url: UrlRow | undefined) => improve(url, lead),
          done(url: UrlRow | undefined): void {
            if (!url) return;
            memory.known.set(key, rankOf(url));
            if (url.foundBy === finder && url.role !== 'sitemap') found++;
          },
        };
      });
      // A refused write is billed and a stale read costs a twentieth of one, so read first.
      const keys = revisions.map(({ id }) => urlKey(crawl.id, id));
      work.push(...(await revise(this.#context, revisions, await table.get<UrlRow>(keys, { stale: true }))));
    }
    return { work, found };
  }
}
