import type { PoliteAccess } from '../../http/access.js';
import type { ByteBudget } from '../../http/budget.js';
import { LeaseLost } from '../../model/errors.js';
import type { RobotsFailure } from '../../model/failure.js';
import { LIMITS } from '../../model/limits.js';
import type { Reply } from '../../model/reply.js';
import { hostOf } from '../../model/url.js';
import { isSilence } from '../../policy/likeness.js';
import type { Context } from '../context.js';
import type { Lease } from '../worker/lease.js';
import type { Host } from './host.js';
import type { Hosts } from './hosts.js';
import type { Origin } from './origin.js';
import { withSharedPace } from './third-party.js';

/** Lets a turn's requests through to their hosts, at each host's pace, whether they are for pages or not. */
export class HostRequests {
  /** When any host last answered. */
  answeredAt = 0;

  constructor(
    private readonly context: Context,
    private readonly lease: Lease,
    private readonly hosts: Hosts,
    private readonly budget: ByteBudget,
    /** Is told when a host may be free again, and of the URLs whose answers have turned out to be spoiled. */
    private readonly onChange: (host: Host, spoiled: string[]) => void,
  ) {}

  accessTo({ seeds, session }: Host, signal: AbortSignal): PoliteAccess {
    return { signal, seeds, cookies: session.cookies, share: this.budget.open(), politely: this.politely };
  }

  /** Call it just before a request. Past the end of the lease, another worker may be at the same host. */
  requireLease(): void {
    if (this.context.clock.now() >= this.lease.until) throw new LeaseLost();
  }

  /** Call it after each change of a host's state. */
  changed(host: Host, spoiled: string[] = []): void {
    const { trouble } = host.health.state;
    if (trouble) this.hosts.isUrgent = true;
    if (trouble?.symptom.retryAfterMs && !trouble.givenUp) host.pauseUntil(trouble.checkAt);
    this.hosts.touch(host);
    this.onChange(host, spoiled);
  }

  readonly politely: PoliteAccess['politely'] = async (url, signal, send, { ignoreRobots, isThirdParty } = {}) => {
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
        if (isDue()) await (origin.asking ?? this.readRules(host, origin, signal));
        if (origin.needsRules(clock.now()) || origin.ban(url) || host.gapMs > LIMITS.delayMs) return undefined;
      }
      if (!isThirdParty || crawl.lanes === 1) return await this.paced(host, signal, send);
      return await this.paced(host, signal, (access) => withSharedPace(this.context, host, signal, () => send(access)));
    } finally {
      giveBack();
    }
  };

  async paced<T extends object>(
    host: Host,
    signal: AbortSignal,
    send: (access: PoliteAccess) => Promise<T>,
  ): Promise<T> {
    host.pace.holdUntil(host.session.pauseOf(host.name));
    await host.pace.waitToReserve(signal);
    host.pace.start();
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

  robotsOf(host: Host, origin: string, signal: AbortSignal): Promise<{ text: string } | RobotsFailure> {
    return this.paced(host, signal, (access) => this.askForRobots(origin, access));
  }

  /** The request itself, for a caller that has waited for the host's pace. */
  async askForRobots(origin: string, access: PoliteAccess): Promise<{ text: string } | RobotsFailure> {
    const answer = await this.context.web.robots(origin, access);
    access.signal.throwIfAborted();
    if ('text' in answer || !isSilence(answer)) this.answeredAt = this.context.clock.now();
    return answer;
  }

  /** Reads an origin's robots.txt. A failure counts against the origin, unless `isWaitedOut` says so. */
  readRules(
    host: Host,
    origin: Origin,
    signal: AbortSignal,
    isWaitedOut?: (failure: RobotsFailure) => Promise<boolean>,
  ): Promise<void> {
    const { clock } = this.context;
    const ask = async (): Promise<void> => {
      const answer = await this.robotsOf(host, origin.url, signal);
      if ('text' in answer) {
        host.pace.answered();
        await origin.answered(answer.text, clock.now());
      } else if (!(await isWaitedOut?.(answer))) {
        origin.failed(answer, clock.now());
      }
    };
    origin.asking = ask().finally(() => {
      origin.asking = undefined;
    });
    return origin.asking;
  }
}

const isReply = (answer: object): answer is Reply => 'status' in answer;
