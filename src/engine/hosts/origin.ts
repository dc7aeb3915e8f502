import type { Failure, RobotsFailure } from '../../model/failure.js';
import { LIMITS } from '../../model/limits.js';
import { digest } from '../../model/request.js';
import { pathAndQueryOf } from '../../model/url.js';
import { backoffMs } from '../../policy/backoff.js';
import { LONG_PAUSE_MS } from '../../policy/retries.js';
import { Robots } from '../../policy/robots.js';
import type { OriginState } from '../../storage/host-rows.js';
import { robotsBlob } from '../../storage/keys.js';
import type { Context } from '../context.js';

const GIVEN_UP_MS = 10 * 60_000;

/** An origin's robots.txt. Without an answer about that, nothing else may be asked. */
export class Origin {
  robots?: Robots;
  /** The request for it that is under way. */
  asking?: Promise<void>;

  constructor(
    private readonly context: Context,
    readonly url: string,
    readonly state: OriginState = { tries: 0 },
  ) {}

  async load(text?: string): Promise<void> {
    const { blobs, crawl, memory } = this.context;
    const name = this.state.robots;
    const { userAgent } = crawl.settings;
    this.robots = name === undefined ? undefined : memory.robots.get(name + userAgent);
    if (name === undefined || this.robots) return;
    const stored = text ?? (await blobs.read(robotsBlob(crawl.id, name)))?.toString();
    if (stored === undefined) return void Object.assign(this.state, { robots: undefined, checkedAt: undefined });
    this.robots = new Robots(stored, userAgent);
    memory.robots.set(name + userAgent, this.robots);
  }

  givenUp(now: number): Failure | undefined {
    const { givenUp } = this.state;
    return givenUp && now < givenUp.until ? givenUp : undefined;
  }

  needsRules(now: number): boolean {
    const { checkedAt } = this.state;
    return checkedAt === undefined || now - checkedAt > LIMITS.robotsAgeMs;
  }

  /** Why robots.txt forbids a URL, if it does. */
  ban(url: string): Failure | undefined {
    const rule = this.robots?.forbidding(pathAndQueryOf(url));
    return (
      rule && {
        reason: 'robots',
        message: `${this.url}/robots.txt, line ${rule.line}: ${rule.text.slice(0, 200)}`,
        skipped: true,
      }
    );
  }

  async answered(text: string, now: number): Promise<void> {
    const { blobs, crawl } = this.context;
    const robots = text ? digest(text) : undefined;
    if (robots && robots !== this.state.robots) await blobs.create(robotsBlob(crawl.id, robots), Buffer.from(text));
    this.state.robots = robots;
    await this.load(text);
    Object.assign(this.state, { checkedAt: now, tries: 0, tryAt: undefined });
  }

  failed({ reason, message, skipped, retry, retryAfterMs = 0 }: RobotsFailure, now: number): void {
    const { state } = this;
    if (state.checkedAt !== undefined) {
      // Only the refresh failed. RFC 9309 lets the rules that were read last stand meanwhile.
      state.checkedAt = now - LIMITS.robotsAgeMs + GIVEN_UP_MS;
    } else if (retry && ++state.tries < this.context.crawl.settings.maxAttempts && retryAfterMs <= LONG_PAUSE_MS) {
      state.tryAt = now + Math.max(backoffMs(state.tries), retryAfterMs);
    } else {
      Object.assign(state, {
        givenUp: { reason, message, skipped, until: now + GIVEN_UP_MS },
        tries: 0,
        tryAt: undefined,
      });
    }
  }
}
