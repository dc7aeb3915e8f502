import type { Counts } from '../../model/counts.js';
import { addCounts, count } from '../../model/counts.js';
import type { QueuedUrl } from '../../model/queued-url.js';
import { originOf } from '../../model/url.js';
import type { HostTrouble } from '../../storage/host-rows.js';
import type { Head, Result } from '../../storage/lines.js';
import { isNewPage, replacesRecord } from '../../storage/lines.js';
import type { Counted, CrawlRow, LaneRow, RecentRun } from '../../storage/rows.js';
import type { Tally } from '../../storage/tally.js';
import { addError, addLevel, emptyTally, mergeTallies, NAMED } from '../../storage/tally.js';
import type { UrlLine } from './settle.js';

const SEED_NOTE_LENGTH = 300;
/** How many origins that answered are kept, to ask whether the network is away. */
export const WITNESSES = 3;

/** What a lane has seen in the crawl's present run. */
export const recentIn = ({ recent }: LaneRow, { run }: CrawlRow): RecentRun =>
  recent?.run === run ? recent : { run, throws: 0, witnesses: [], waits: {} };

/** What one segment adds to its lane's counts. */
export class Ledger {
  readonly tally: Tally = emptyTally();
  /** Quota, by depth. */
  readonly #used: Counts = {};
  readonly #answered = new Set<string>();
  /** Pages on which a handler threw, since the last one on which it did not, if the segment has such a page. */
  #throws = 0;
  #hasHandled = false;

  constructor(private readonly head: Head) {
    this.tally.hostCount = head.newHosts;
    for (const [host, { counts }] of Object.entries(head.hosts)) this.tally.hosts[host] = counts;
  }

  add(line: UrlLine, after: Counted): void {
    const { tally } = this;
    const { request, was } = line;
    this.#count(request, was, -1);
    this.#count(request, after, 1, line.kind === 'result' ? line.message : undefined);
    if ('requested' in line && line.requested) tally.requests++;
    if (line.kind === 'result') this.#addResult(line, after);
    else if (line.kind !== 'expansion' || was.state !== 'fetched' || request.role) tally.moves++;
    if (line.kind === 'reset' && request.depth === 0) tally.barrenSeeds[request.seed.slice(0, SEED_NOTE_LENGTH)] = '';
  }

  addTo(lane: LaneRow, crawl: CrawlRow): LaneRow {
    const keep = Math.max(10, Math.ceil(NAMED / crawl.lanes));
    const recent = recentIn(lane, crawl);
    const waits = new Map(Object.entries(recent.waits));
    for (const [host, { run, health }] of Object.entries(this.head.hosts)) {
      if (!health?.trouble || run !== crawl.run) waits.delete(host);
      else waits.set(host, troubleOf(health.trouble));
    }
    return {
      ...lane,
      used: addCounts({ ...lane.used }, this.#used),
      tally: mergeTallies([lane.tally, this.tally], keep),
      recent: {
        run: crawl.run,
        throws: (this.#hasHandled ? 0 : recent.throws) + this.#throws,
        witnesses: [...new Set([...this.#answered, ...recent.witnesses])].slice(0, WITNESSES),
        waits: Object.fromEntries([...waits].slice(0, keep)),
      },
    };
  }

  #addResult(result: Result, { leftOut }: Counted): void {
    const { tally } = this;
    const { request, state, startedAt } = result;
    if (result.requested) {
      if (!result.kept) tally.bytes += result.bytes ?? 0;
      addLevel(tally, request.depth, { pages: 0, from: startedAt, to: startedAt + (result.durationMs ?? 0) });
      if (result.status && request.role !== 'external') this.#answered.add(originOf(request.url));
    }
    if (state === 'redirected' || result.sitemaps || result.kept) tally.moves++;
    if (isNewPage(result)) count(this.#used, result.level);
    if (result.blind) count(tally.totals, 'blind');
    if (result.reason === 'handler' && result.attempts <= 1) this.#throws++;
    if (state === 'fetched') [this.#throws, this.#hasHandled] = [0, true];
    if (request.depth === 0 && !request.role && replacesRecord(result)) this.#noteSeed(result, leftOut);
  }

  #count({ role, url }: QueuedUrl, counted: Counted, sign: 1 | -1, message = ''): void {
    const { tally } = this;
    const { state, reason, expandedAt = 0, error, change } = counted;
    addCounts(tally.leftOut, counted.leftOut, sign);
    if (role === 'sitemap') {
      if (reason) count(tally.reasons, `sitemap-${reason}`, sign);
      return;
    }
    if (state !== 'pending') count(tally.states, state, sign);
    if (state === 'fetched') addLevel(tally, expandedAt, { pages: sign });
    if (reason) count(tally.reasons, reason, sign);
    if (change) count(tally.changes, change, sign);
    if (error)
      addError(tally, error, { message: message.slice(0, 500), url: url.slice(0, SEED_NOTE_LENGTH), pages: sign });
    if (counted.items) count(tally.totals, 'items', sign * counted.items);
    if (counted.shell) count(tally.totals, 'shells', sign);
    if (counted.incomplete) count(tally.totals, 'incomplete', sign);
    if (counted.unreached) count(tally.totals, 'unreached', sign);
  }

  #noteSeed({ request, state, reason, message, location }: Result, leftOut: Counts | undefined): void {
    const isDeadEnd = state === 'redirected' && (leftOut !== undefined || !location?.startsWith('http'));
    const note = isDeadEnd ? `redirected to ${location}, which is not followed` : reason && `${reason}: ${message}`;
    const seed = request.seed.slice(0, SEED_NOTE_LENGTH);
    this.tally.barrenSeeds[seed] = note?.slice(0, SEED_NOTE_LENGTH) ?? '';
  }
}

function troubleOf({ reason, message, since, givenUp }: HostTrouble): HostTrouble {
  return { reason, message, since, givenUp };
}
