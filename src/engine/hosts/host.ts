import type { Cookies } from '../../http/cookies.js';
import { type Counts, count } from '../../model/counts.js';
import type { Failure } from '../../model/failure.js';
import { LIMITS } from '../../model/limits.js';
import type { QueuedUrl } from '../../model/queued-url.js';
import type { Reply } from '../../model/reply.js';
import type { SeedOrigin } from '../../model/seeds.js';
import { originOf, pathAndQueryOf } from '../../model/url.js';
import { isSitemapRoot } from '../../policy/sitemaps.js';
import type { HostRow } from '../../storage/rows.js';
import { type Result, replacesRecord } from '../../storage/segment.js';
import type { Context } from '../context.js';
import { Origin } from './origin.js';
import { Pace } from './pace.js';

/** What to do next about a request. */
export type Step =
  | { act: 'fetch' }
  | { act: 'check'; origin: Origin }
  | { act: 'refuse'; failure: Failure }
  | { act: 'note' }
  | { act: 'wait'; until: number };

const FETCH: Step = { act: 'fetch' };
const WAIT_FOR_OTHERS: Step = { act: 'wait', until: Infinity };

const PAUSES_TO_GIVE_UP = 12;
const SILENT_REASONS = ['dns', 'connection', 'timeout'];
const GATEWAY_STATUSES = [502, 503, 504];

const seconds = (ms: number): string => `${Math.round(ms / 1000)} seconds`;

/** One host's limits and health, while a turn has work for it. */
export class Host {
  readonly pace: Pace;
  readonly counts: Counts;
  /** Fetched pages, and requests that may become one. */
  pages: number;
  /** It has no row yet. */
  isNew: boolean;
  readonly #origins = new Map<string, Origin>();

  constructor(
    private readonly context: Context,
    readonly name: string,
    readonly cookies: Cookies,
    readonly seeds: SeedOrigin[],
    saved: HostRow | undefined,
  ) {
    const { run, settings } = context.crawl;
    // A resume gives a host that was given up another chance, but keeps to a pause that it asked for.
    const isSameRun = saved?.run === run;
    this.isNew = !saved;
    this.counts = saved?.counts ?? {};
    this.pages = this.counts.fetched ?? 0;
    this.pace = new Pace(settings.hostConcurrency, saved && (isSameRun ? saved.pace : { ...saved.pace, pauses: 0 }));
    for (const [url, state] of Object.entries(saved?.origins ?? {})) {
      const { robots, checkedAt } = state;
      this.#origins.set(
        url,
        new Origin(context, url, isSameRun ? state : { robots, checkedAt, tries: 0, silences: 0 }),
      );
    }
  }

  async load(): Promise<void> {
    for (const origin of this.#origins.values()) await origin.load();
  }

  origin(url: string): Origin {
    const name = originOf(url);
    const origin = this.#origins.get(name) ?? new Origin(this.context, name);
    this.#origins.set(name, origin);
    return origin;
  }

  /** The least time between two request starts. */
  get gapMs(): number {
    const { delayMs, ignoreRobots } = this.context.crawl.settings;
    let gap = delayMs;
    if (!ignoreRobots) for (const { robots } of this.#origins.values()) gap = Math.max(gap, robots?.delayMs ?? 0);
    return gap;
  }

  /** `addsPage`: if it is fetched, the host has one page more. */
  stepFor(lead: QueuedUrl, addsPage: boolean, now: number): Step {
    const { ignoreRobots, maxPagesPerHost = Infinity } = this.context.crawl.settings;
    if (addsPage && this.pages >= maxPagesPerHost) {
      if ((this.counts.fetched ?? 0) < maxPagesPerHost) return WAIT_FOR_OTHERS;
      return skip('host-limit', `The host has its ${maxPagesPerHost} pages`);
    }
    const origin = this.origin(lead.url);
    const failure = origin.givenUp(now);
    if (failure) return { act: 'refuse', failure };
    const isRoot = isSitemapRoot(lead);
    if (origin.isChecking) return WAIT_FOR_OTHERS;
    if (origin.needsCheck(now, !ignoreRobots || isRoot)) {
      const until = Math.max(origin.state.tryAt ?? 0, this.pace.readyAt);
      return until > now ? { act: 'wait', until } : { act: 'check', origin };
    }
    if (isRoot) return { act: 'note' };
    if (this.gapMs > LIMITS.delayMs) {
      return skip('crawl-delay', `robots.txt asks for ${seconds(this.gapMs)} between requests`);
    }
    if (this.pace.readyAt > now) return { act: 'wait', until: this.pace.readyAt };
    const rule = ignoreRobots ? undefined : origin.robots?.forbidding(pathAndQueryOf(lead.url));
    return rule ? skip('robots', `${origin.url}/robots.txt, line ${rule.line}: ${rule.text.slice(0, 200)}`) : FETCH;
  }

  /** Learns from how a request went. */
  heard(url: string, answer: Reply | Failure, startedAt: number, now: number): void {
    const origin = this.origin(url);
    const pauseMs = 'status' in answer ? answer.retryAfterMs : undefined;
    const isSilence =
      'status' in answer ? GATEWAY_STATUSES.includes(answer.status) : SILENT_REASONS.includes(answer.reason);
    origin.state.silences = isSilence && pauseMs === undefined ? origin.state.silences + 1 : 0;
    if (pauseMs !== undefined && pauseMs > LIMITS.delayMs) {
      origin.giveUp({ reason: 'retry-after', message: `The host asks for a pause of ${seconds(pauseMs)}` }, now);
    } else if (isSilence || ('status' in answer && answer.status === 429)) {
      this.pace.struggled(startedAt, now, pauseMs);
      if (this.pace.state.pauses < PAUSES_TO_GIVE_UP) return;
      origin.giveUp({ reason: 'retry-after', message: `The host asked for ${PAUSES_TO_GIVE_UP} pauses in a row` }, now);
    } else if ('status' in answer) {
      this.pace.answered(now);
    }
  }

  count(result: Result): void {
    if (result.requested) count(this.counts, 'requests');
    if (result.lead.role === 'sitemap' || !replacesRecord(result)) return;
    if (result.was.state !== 'pending') count(this.counts, result.was.state, -1);
    if (result.was.state === 'fetched' && result.state !== 'fetched') this.pages--;
    count(this.counts, result.state);
  }

  save(): Omit<HostRow, 'seq'> {
    const origins = Object.fromEntries([...this.#origins].map(([url, { state }]) => [url, { ...state }]));
    return { run: this.context.crawl.run, pace: { ...this.pace.state }, origins, counts: { ...this.counts } };
  }
}

function skip(reason: string, message: string): Step {
  return { act: 'refuse', failure: { reason, message, skipped: true } };
}
