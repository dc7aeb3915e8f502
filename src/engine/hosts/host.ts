import type { Counts } from '../../model/counts.js';
import { count } from '../../model/counts.js';
import { toMs } from '../../model/duration.js';
import type { Failure } from '../../model/failure.js';
import { LIMITS } from '../../model/limits.js';
import type { QueuedUrl } from '../../model/queued-url.js';
import type { Reply } from '../../model/reply.js';
import type { SeedOrigin } from '../../model/seeds.js';
import { originOf } from '../../model/url.js';
import { isSilence } from '../../policy/likeness.js';
import { LONG_PAUSE_MS, seconds } from '../../policy/retries.js';
import { isSitemapRoot } from '../../policy/sitemaps.js';
import type { HostRow } from '../../storage/host-rows.js';
import { isNewPage } from '../../storage/lines.js';
import type { UrlLine } from '../commit/settle.js';
import { countedAfter } from '../commit/settle.js';
import type { Context } from '../context.js';
import { Health } from './health.js';
import { Origin } from './origin.js';
import { Pace } from './pace.js';
import type { Session } from './session.js';
import { connectionsOf, slotIn, spreadOf } from './spread.js';

/** What to do next about a host, or about one of its requests. */
export type HostStep =
  /** `isStored`: the earlier crawl's copy is the answer, so the host's pace was not waited for. */
  | { act: 'fetch'; isStored: boolean }
  | { act: 'refuse'; failure: Failure }
  /** Record the sitemaps that robots.txt names. */
  | { act: 'note' }
  /** Hand the URL to the host's home lane. */
  | { act: 'move' }
  | { act: 'wait'; until: number }
  | Errand;

/** A request on the host's own account. `errands.ts` makes them. */
export type Errand =
  { act: 'robots'; origin: Origin; mayWait: boolean } | { act: 'check' } | { act: 'login'; origin: string };

const WAIT_FOR_OTHERS = { act: 'wait', until: Infinity } as const;

const NO_REPLY: Reply = { status: 0, headers: {} };
/** The statuses of a host that has too much to do. */
const STRAINED = [429, 502, 503, 504];

/** After one URL has asked for a long pause, the next is tried after this. */
const TRIAL_AFTER_MS = 3000;
/** A host is slow once an answer takes this long, and quick after so many that did not. */
export const SLOW_MS = 1000;
const ANSWERS_TO_BE_QUICK = 4;

/** What a host starts a turn with. */
export interface HostStart {
  session: Session;
  seeds: SeedOrigin[];
  saved?: HostRow;
  /** For a lane that joins in: what the home lane knows. */
  home?: HostRow;
  /** Its pages in other lanes. */
  pagesElsewhere: number;
  /** The earlier crawl got pages from it. */
  hadPages: boolean;
}

/** One host's limits and health, while a turn has work for it. */
export class Host {
  readonly slot: number;
  readonly session: Session;
  readonly seeds: SeedOrigin[];
  readonly hadPages: boolean;
  readonly pace: Pace;
  readonly health: Health;
  readonly counts: Counts;
  /** Fetched pages, and requests that may become one. */
  pages: number;
  /** Pages that are being fetched or rendered. */
  open = 0;
  isChecking = false;
  /** A `check` job is in the frontier, and keeps the crawl from ending while the host is in doubt or in trouble. */
  hasCheck: boolean;
  /** The stored row says that its trouble is lasting, so some of its work may be parked. */
  isStoredAsLasting: boolean;
  /** Of `pages`, those that are not counted yet. */
  #reserved = 0;
  /** Quick answers in a row, or -1 after a slow one. */
  #quickAnswers = 0;
  readonly #origins = new Map<string, Origin>();

  constructor(
    private readonly context: Context,
    readonly name: string,
    { session, seeds, saved, home, pagesElsewhere, hadPages }: HostStart,
  ) {
    const { crawl, lane, clock } = context;
    // A resume gives a host that was given up another chance, but keeps to a pause that it asked for.
    const isSameRun = saved?.run === crawl.run;
    this.slot = slotIn(crawl, lane, name);
    this.session = session;
    this.seeds = seeds;
    this.hadPages = hadPages;
    this.counts = saved?.counts ?? {};
    this.pages = (this.counts.fetched ?? 0) + pagesElsewhere;
    this.hasCheck = saved?.hasCheck ?? false;
    this.pace = new Pace(
      clock,
      connectionsOf(crawl, this.slot),
      () => this.gapMs,
      saved && { ...saved.pace, strain: isSameRun ? saved.pace.strain : 0 },
    );
    const health = saved?.health ?? { suspects: [], harmless: [], controls: home?.health?.controls ?? [] };
    this.health = new Health(
      toMs(crawl.settings.maxWait),
      isSameRun ? health : { ...health, trouble: undefined, recovered: undefined },
    );
    this.isStoredAsLasting = this.health.state.trouble?.isLasting === true;
    for (const [url, state] of Object.entries((saved ?? home)?.origins ?? {})) {
      const { robots, checkedAt } = state;
      this.#origins.set(url, new Origin(context, url, isSameRun ? state : { robots, checkedAt, tries: 0 }));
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

  get maySpread(): boolean {
    return this.context.crawl.lanes > 1 && this.slot < spreadOf(this.context.crawl) && this.gapMs === 0;
  }

  get speed(): 'slow' | 'unknown' | 'quick' {
    return this.#quickAnswers < 0 ? 'slow' : this.#quickAnswers < ANSWERS_TO_BE_QUICK ? 'unknown' : 'quick';
  }

  get hasAnswered(): boolean {
    return this.pace.state.answeredAt !== undefined || this.health.state.controls.length > 0;
  }

  /** It has served no page, in this crawl or the earlier one. */
  get isUnproven(): boolean {
    return this.health.state.controls.length === 0 && !this.hadPages;
  }

  /** Its doubt or trouble is still to be settled in this run. */
  get needsCheck(): boolean {
    const { doubt, trouble } = this.health.state;
    return trouble ? !trouble.givenUp : doubt !== undefined;
  }

  /** Its work is to be set aside. A recrawl rather keeps the earlier copies of a host that stays away, and finishes. */
  get isTroubledForLong(): boolean {
    return this.health.state.trouble?.isLasting === true && !this.#isLeftAsItWas;
  }

  get isParked(): boolean {
    return this.isStoredAsLasting && this.isTroubledForLong;
  }

  /** What the host needs before any of its requests. A mild doubt is left to those, if it `hasRequests`. */
  errand(now: number, hasRequests: boolean): HostStep | undefined {
    const { web, crawl } = this.context;
    const { doubt, trouble } = this.health.state;
    if (trouble?.givenUp || crawl.since?.replay) return undefined;
    const origin = web.login && this.session.loginDue(this.seeds);
    if (this.session.isLoggingIn) return WAIT_FOR_OTHERS;
    if (origin) return after(Math.max(trouble?.checkAt ?? 0, this.session.askAt), now, { act: 'login', origin });
    if (!trouble && !doubt?.isUrgent && (!doubt || hasRequests)) return undefined;
    if (this.isChecking || (!trouble && !doubt?.isUrgent && this.open > 0)) return WAIT_FOR_OTHERS;
    return after(Math.max(trouble?.checkAt ?? 0, this.#readyAt), now, { act: 'check' });
  }

  /** `addsPage`: if it is fetched, the host has one page more. `isStored`: it takes no request. */
  stepFor(request: QueuedUrl, now: number, { addsPage, isStored }: { addsPage: boolean; isStored: boolean }): HostStep {
    const { since, settings } = this.context.crawl;
    const { ignoreRobots, maxPagesPerHost = Infinity } = settings;
    const { trouble } = this.health.state;
    if (this.slot > 0 && !this.maySpread) return { act: 'move' };
    if (addsPage && this.pages >= maxPagesPerHost) {
      return this.pages - this.#reserved < maxPagesPerHost
        ? WAIT_FOR_OTHERS
        : skip('host-limit', `The host has its ${maxPagesPerHost} pages`);
    }
    if (since?.replay) return { act: 'fetch', isStored };
    if (trouble)
      return this.#isLeftAsItWas ? refuse({ reason: trouble.reason, message: trouble.message }) : WAIT_FOR_OTHERS;

    const origin = this.origin(request.url);
    const failure = origin.givenUp(now);
    if (failure) return refuse(failure);
    if (origin.asking) return WAIT_FOR_OTHERS;
    const isRoot = isSitemapRoot(request);
    if ((isRoot || !ignoreRobots) && origin.needsRules(now)) {
      return after(Math.max(origin.state.tryAt ?? 0, this.#readyAt), now, {
        act: 'robots',
        origin,
        mayWait: request.role !== 'external',
      });
    }
    if (isRoot) return { act: 'note' };
    if (this.gapMs > LIMITS.delayMs)
      return skip('crawl-delay', `robots.txt asks for ${seconds(this.gapMs)} between requests`);
    const readyAt = isStored ? 0 : this.#readyAt;
    if (readyAt > now) return { act: 'wait', until: readyAt };
    const ban = ignoreRobots ? undefined : origin.ban(request.url);
    return ban ? refuse(ban) : { act: 'fetch', isStored };
  }

  /** Holds a page of the host's own limit for a request, or gives it back. */
  reservePages(pages: number): void {
    this.pages += pages;
    this.#reserved += pages;
  }

  /** Slows down for a host that struggles or asks for a pause, and speeds up again for one that answers. */
  paceBy(answer: Reply | Failure, startedAt: number): void {
    const now = this.context.clock.now();
    this.#quickAnswers = now - startedAt >= SLOW_MS ? -1 : this.#quickAnswers + 1;
    const { status, retryAfterMs } = 'status' in answer ? answer : NO_REPLY;
    if ('status' in answer ? STRAINED.includes(status) : isSilence(answer)) this.pace.struggled(startedAt);
    else if (status) this.pace.answered();
    if (retryAfterMs !== undefined)
      this.pauseUntil(now + (retryAfterMs > LONG_PAUSE_MS ? TRIAL_AFTER_MS : retryAfterMs));
  }

  pauseUntil(time: number): void {
    this.pace.holdUntil(time);
    if (spreadOf(this.context.crawl) > 1) this.session.pause(this.name, time);
  }

  count(line: UrlLine): void {
    const { counts } = this;
    if ('requested' in line && line.requested) count(counts, 'requests');
    const [before, after] = [line.was.state, countedAfter(line, undefined).state];
    if (line.request.role === 'sitemap' || before === after) return;
    if (before !== 'pending') count(counts, before, -1);
    if (after !== 'pending') count(counts, after);
    if (before === 'fetched') this.pages--;
    if (isNewPage(line)) this.#reserved--;
  }

  save(): Omit<HostRow, 'seq'> {
    const origins = Object.fromEntries([...this.#origins].map(([url, { state }]) => [url, state]));
    const { pace, health, hasCheck, counts } = this;
    return structuredClone({
      run: this.context.crawl.run,
      pace: pace.state,
      origins,
      health: health.state,
      hasCheck,
      counts,
    });
  }

  get #isLeftAsItWas(): boolean {
    const { trouble } = this.health.state;
    return this.context.earlier !== undefined && trouble?.givenUp === true && trouble.reason === 'unreachable';
  }

  get #readyAt(): number {
    const isOnTrial = this.pace.startedAt > (this.health.pausedAt ?? Infinity) && !this.pace.isIdle;
    const { crawl } = this.context;
    // Pages that need no browser must be able to pass those that wait for one.
    const mostOpen = connectionsOf(crawl, this.slot) * (crawl.settings.renderAuto ? 4 : 1);
    if (isOnTrial || this.open >= mostOpen) return Infinity;
    return Math.max(this.pace.readyAt, this.session.pauseOf(this.name));
  }
}

const after = (until: number, now: number, errand: Errand): HostStep => (until > now ? { act: 'wait', until } : errand);

const refuse = (failure: Failure): HostStep => ({ act: 'refuse', failure });

const skip = (reason: string, message: string): HostStep => refuse({ reason, message, skipped: true });
