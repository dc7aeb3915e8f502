import { addCounts, type Counts, count } from '../../model/counts.js';
import type { QueuedUrl } from '../../model/queued-url.js';
import type { Standing } from '../../storage/rows.js';
import { type Expansion, type Head, type Result, replacesRecord } from '../../storage/segment.js';
import { addLevel, emptyTally, type Tally } from '../../storage/tally.js';

const SEED_NOTE_LENGTH = 300;

/** Whether a result takes a page off the quota. */
export const isNewPage = ({ state, was, lead }: Result): boolean =>
  state === 'fetched' && was.state !== 'fetched' && !lead.role;

/** What one segment adds to its lane's counts. */
export class Ledger {
  readonly tally: Tally = emptyTally();
  /** Quota, by depth. */
  readonly used: Counts = {};

  constructor(head: Head) {
    this.tally.hostCount = head.newHosts;
    for (const [host, { counts }] of Object.entries(head.hosts)) this.tally.hosts[host] = counts;
  }

  addResult(result: Result, leftOut: Counts | undefined): void {
    const { tally } = this;
    const { lead, state, reason, startedAt } = result;
    tally.bytes += result.bytes ?? 0;
    if (result.requested) {
      tally.requests++;
      addLevel(tally, lead.depth, { pages: 0, from: startedAt, to: startedAt + (result.durationMs ?? 0) });
    }
    if (state === 'redirected' || result.sitemaps) tally.moves++;
    if (isNewPage(result)) count(this.used, result.level);
    if (!replacesRecord(result)) return;
    this.#replace(lead, result.was, { state, reason, expandedAt: lead.depth, leftOut });
    if (lead.depth === 0 && !lead.role) this.#noteSeed(result, leftOut);
  }

  addExpansion({ lead, was }: Expansion, leftOut: Counts | undefined): void {
    if (was.state === 'redirected' || lead.role) this.tally.moves++;
    this.#replace(lead, was, { ...was, expandedAt: lead.depth, leftOut });
  }

  #replace(lead: QueuedUrl, before: Standing, after: Standing): void {
    const { tally } = this;
    for (const [{ state, reason, expandedAt = 0, leftOut }, sign] of [[before, -1] as const, [after, 1] as const]) {
      addCounts(tally.leftOut, leftOut, sign);
      if (lead.role === 'sitemap') {
        if (reason) count(tally.reasons, `sitemap-${reason}`, sign);
        continue;
      }
      if (state !== 'pending') count(tally.states, state, sign);
      if (reason) count(tally.reasons, reason, sign);
      if (state === 'fetched') addLevel(tally, expandedAt, { pages: sign });
    }
  }

  #noteSeed({ lead, state, reason, message, location }: Result, leftOut: Counts | undefined): void {
    const isDeadEnd = state === 'redirected' && (leftOut !== undefined || !location?.startsWith('http'));
    const note = isDeadEnd ? `redirected to ${location}, which is not followed` : reason && `${reason}: ${message}`;
    this.tally.barrenSeeds[lead.seed.slice(0, SEED_NOTE_LENGTH)] = note?.slice(0, SEED_NOTE_LENGTH) ?? '';
  }
}
