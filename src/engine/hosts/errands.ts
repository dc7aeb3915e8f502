import type { PoliteAccess } from '../../http/access.js';
import type { ByteBudget } from '../../http/budget.js';
import { LeaseLost } from '../../model/errors.js';
import type { RobotsFailure } from '../../model/failure.js';
import { LIMITS } from '../../model/limits.js';
import type { QueuedUrl } from '../../model/queued-url.js';
import type { Reply } from '../../model/reply.js';
import { hostOf, originOf } from '../../model/url.js';
import type { Likeness } from '../../policy/likeness.js';
import { isAway, isSilence } from '../../policy/likeness.js';
import { LONG_PAUSE_MS } from '../../policy/retries.js';
import { readLanes } from '../../storage/crawls.js';
import type { Symptom } from '../../storage/rows.js';
import { recentIn } from '../commit/ledger.js';
import type { Context } from '../context.js';
import type { Lease } from '../worker/lease.js';
import type { Assessed } from './assess.js';
import { assess } from './assess.js';
import type { Errand, Host } from './host.js';
import type { Hosts } from './hosts.js';
import type { Origin } from './origin.js';

const LOGIN_POLL_MS = 1000;
/** An answer from any host shows for this long that the network is there. */
const NETWORK_PROOF_MS = 500;

/** Makes the requests that are no page's: for robots.txt, for a control page, to log in, and what a page loads. */
export class Errands {
  /** When any host last answered. */
  answeredAt = 0;
  #witnessing?: Promise<boolean>;

  constructor(
    private readonly context: Context,
    private readonly lease: Lease,
    private readonly hosts: Hosts,
    private readonly budget: ByteBudget,
    /** Is told when a host is free again, and of the URLs whose answers have turned out to be spoiled. */
    private readonly onChange: (host: Host, spoiled: string[]) => void,
  ) {}

  accessTo({ seeds, session }: Host, signal: AbortSignal): PoliteAccess {
    return { signal, seeds, cookies: session.cookies, share: this.budget.open(), politely: this.#politely };
  }

  async run(host: Host, errand: Errand, signal: AbortSignal): Promise<void> {
    const giveBack = this.hosts.borrow(host.name);
    try {
      if (errand.act === 'robots') await this.#askForRules(host, errand.origin, signal, errand.mayWait);
      else if (errand.act === 'check') await this.#check(host, signal);
      else await this.#logIn(host, errand.origin, signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      this.hosts.touch(host);
      this.onChange(host, []);
      giveBack();
    }
  }

  /** Call it just before a request. Past the end of the lease, another worker may be at the same host. */
  requireLease(): void {
    if (this.context.clock.now() >= this.lease.until) throw new LeaseLost();
  }

  /** Call it after each change of a host's health. */
  noteHealth(host: Host, spoiled: string[]): void {
    const { trouble } = host.health.state;
    if (trouble) this.hosts.isUrgent = true;
    if (trouble?.symptom.retryAfterMs && !trouble.givenUp) host.pauseUntil(trouble.checkAt);
    this.hosts.touch(host);
    this.onChange(host, spoiled);
  }

  readonly #politely: PoliteAccess['politely'] = async (url, signal, send, { ignoreRobots } = {}) => {
    const { clock, crawl } = this.context;
    const giveBack = this.hosts.borrow(hostOf(url));
    try {
      await this.hosts.load([hostOf(url)]);
      const host = this.hosts.get(hostOf(url));
      if (!ignoreRobots && !crawl.settings.ignoreRobots) {
        const origin = host.origin(url);
        const isDue = (): boolean => origin.needsRules(clock.now()) && !origin.givenUp(clock.now());
        // The page that asked first may have been closed meanwhile.
        if (origin.asking) await origin.asking.catch(() => {});
        if (isDue()) await (origin.asking ?? this.#askForRules(host, origin, signal, false));
        if (origin.needsRules(clock.now()) || origin.ban(url) || host.gapMs > LIMITS.delayMs) return undefined;
      }
      return await this.#paced(host, signal, send);
    } finally {
      giveBack();
    }
  };

  async #paced<T extends object>(
    host: Host,
    signal: AbortSignal,
    send: (access: PoliteAccess) => Promise<T>,
  ): Promise<T> {
    host.pace.holdUntil(host.session.pauseOf(host.name));
    await host.pace.enter(signal);
    const startedAt = this.context.clock.now();
    const access = this.accessTo(host, signal);
    try {
      this.requireLease();
      const answer = await send(access);
      if (isReply(answer)) host.paceBy(answer, startedAt);
      return answer;
    } finally {
      access.share.release();
      host.pace.end();
      this.hosts.touch(host);
      this.onChange(host, []);
    }
  }

  #robotsOf(host: Host, origin: string, signal: AbortSignal): Promise<{ text: string } | RobotsFailure> {
    return this.#paced(host, signal, async (access) => {
      const answer = await this.context.web.robots(origin, access);
      signal.throwIfAborted();
      if ('text' in answer || !isSilence(answer)) this.answeredAt = this.context.clock.now();
      return answer;
    });
  }

  #askForRules(host: Host, origin: Origin, signal: AbortSignal, mayWait: boolean): Promise<void> {
    const { clock } = this.context;
    const ask = async (): Promise<void> => {
      const answer = await this.#robotsOf(host, origin.url, signal);
      if ('text' in answer) {
        host.pace.answered();
        return origin.answered(answer.text, clock.now());
      }
      const symptom = symptomOf(origin.url, answer);
      const isFirst = origin.state.checkedAt === undefined;
      if (!mayWait || !isFirst || !symptom || !(await this.#isAway(host, answer, signal)))
        return origin.failed(answer, clock.now());
      origin.state.tries = 0;
      this.noteHealth(host, host.health.begin(symptom, clock.now()));
    };
    origin.asking = ask().finally(() => {
      origin.asking = undefined;
    });
    return origin.asking;
  }

  /** Whether a robots.txt that cannot be read is worth waiting for. One that never could be fails its pages at once. */
  async #isAway(host: Host, failure: RobotsFailure, signal: AbortSignal): Promise<boolean> {
    const [control] = host.health.state.controls;
    if (control) return isAway((await this.#askControl(host, control.url, signal)).likeness);
    if (host.hadPages || (failure.retryAfterMs ?? 0) > LONG_PAUSE_MS) return true;
    return isSilence(failure) && this.#isNetworkAway(signal);
  }

  /** It is if the hosts that did answer in this run are silent too. */
  #isNetworkAway(signal: AbortSignal): Promise<boolean> {
    const { table, crawl, clock } = this.context;
    const ask = async (): Promise<boolean> => {
      const own = recentIn(this.lease.lane, crawl).witnesses;
      const witnesses =
        own.length > 0 ? own : (await readLanes(table, crawl)).flatMap((lane) => recentIn(lane, crawl).witnesses);
      const askedAt = clock.now();
      for (const origin of witnesses.slice(0, 3)) {
        if (this.answeredAt >= askedAt) return false;
        await this.#politely(
          `${origin}/`,
          signal,
          async (access) => {
            const answer = await this.context.web.robots(origin, access);
            if ('text' in answer || !isSilence(answer)) this.answeredAt = clock.now();
            return answer;
          },
          { ignoreRobots: true },
        );
      }
      signal.throwIfAborted();
      return witnesses.length > 0 && this.answeredAt < askedAt;
    };
    if (clock.now() - this.answeredAt < NETWORK_PROOF_MS) return Promise.resolve(false);
    this.#witnessing ??= ask().finally(() => {
      this.#witnessing = undefined;
    });
    return this.#witnessing;
  }

  async #askControl(host: Host, url: string, signal: AbortSignal): Promise<Assessed> {
    const { web } = this.context;
    const request: QueuedUrl = { url, depth: 0, seed: url };
    const cookieVersion = host.session.cookies.version;
    const fetched = await this.#paced(host, signal, (access) =>
      web.fetch({ ...request, headers: { 'cache-control': 'no-cache' } }, access),
    );
    const access = this.accessTo(host, signal);
    const { doubt, trouble } = host.health.state;
    // What showed without a browser would show in the control without one, and the host waits for this answer.
    const isPlain =
      this.context.crawl.settings.renderAuto && !web.classify && !(trouble?.symptom ?? doubt)?.likeness.isRendered;
    const answer =
      'status' in fetched && web.render && !isPlain
        ? await web.render(request, fetched, access, cookieVersion)
        : fetched;
    access.share.release();
    signal.throwIfAborted();
    return assess(this.context, request, answer, access);
  }

  /** Settles a doubt, or finds out whether the trouble is over. */
  async #check(host: Host, signal: AbortSignal): Promise<void> {
    const { clock, web } = this.context;
    const { health, session } = host;
    const { doubt, trouble } = health.state;
    const [askedAt, logins] = [clock.now(), session.logins];
    host.isChecking = true;
    const found = await this.#findSymptom(host, (trouble?.symptom ?? doubt)?.url ?? '', signal).finally(() => {
      host.isChecking = false;
    });
    // Other requests may have settled it meanwhile.
    if (health.state.trouble !== trouble || (!trouble && !health.state.doubt)) return;
    if (found) {
      if (web.login && !isAway(found.symptom.likeness)) session.lose(logins);
      return this.noteHealth(host, health.begin(found.symptom, clock.now(), found.control));
    }
    if (!trouble) return health.acquit(askedAt);
    health.recover(clock.now());
    if (trouble.symptom.likeness.kind === 'silent') host.pace.relax();
    this.hosts.isUrgent = true;
  }

  async #findSymptom(
    host: Host,
    suspect: string,
    signal: AbortSignal,
  ): Promise<{ symptom: Symptom; control?: string } | undefined> {
    const controls = host.health.controls();
    for (const control of controls) {
      const { answer, likeness, message } = await this.#askControl(host, control.url, signal);
      if (!likeness || !host.health.isBad(likeness, control)) continue;
      const retryAfterMs = 'status' in answer ? answer.retryAfterMs : undefined;
      return { symptom: { url: control.url, likeness, message, retryAfterMs }, control: control.url };
    }
    if (controls.length > 0) return undefined;
    const answer = await this.#robotsOf(host, originOf(suspect), signal);
    if ('text' in answer) return undefined;
    const symptom = symptomOf(originOf(suspect), answer);
    const isKnown = host.hasAnswered || host.hadPages || symptom?.likeness.kind === 'pause';
    return symptom && (isKnown || (isSilence(answer) && (await this.#isNetworkAway(signal)))) ? { symptom } : undefined;
  }

  async #logIn(host: Host, origin: string, signal: AbortSignal): Promise<void> {
    const { clock, web } = this.context;
    const { session, health } = host;
    const access = this.accessTo(host, signal);
    session.isLoggingIn = true;
    try {
      if (!(await session.claimLogin(host.seeds))) {
        session.askAt = clock.now() + LOGIN_POLL_MS;
        return;
      }
      const failure = await web.login?.(origin, access);
      await session.endLogin(failure || signal.aborted ? undefined : origin, !failure || !isSilence(failure));
      signal.throwIfAborted();
      if (!failure) return;
      const likeness: Likeness = { kind: isSilence(failure) ? 'silent' : 'logged-out' };
      const spoiled = health.begin({ url: `${origin}/`, likeness, message: failure.message }, clock.now());
      if (!session.mayLogIn) health.giveUp();
      this.noteHealth(host, spoiled);
    } finally {
      session.isLoggingIn = false;
      access.share.release();
    }
  }
}

const isReply = (answer: object): answer is Reply => 'status' in answer;

/** Of a robots.txt that another try might get. */
function symptomOf(origin: string, { retry, message, retryAfterMs }: RobotsFailure): Symptom | undefined {
  const kind = (retryAfterMs ?? 0) > LONG_PAUSE_MS ? 'pause' : 'silent';
  return retry ? { url: `${origin}/`, likeness: { kind }, message, retryAfterMs } : undefined;
}
