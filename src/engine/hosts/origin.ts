import type { Failure, RobotsFailure } from '../../model/failure.js';
import { LIMITS } from '../../model/limits.js';
import { digest } from '../../model/request.js';
import { backoffMs } from '../../policy/backoff.js';
import { Robots } from '../../policy/robots.js';
import { robotsBlob } from '../../storage/keys.js';
import type { OriginState } from '../../storage/rows.js';
import { readBlob } from '../../storage/segment.js';
import type { Context } from '../context.js';

/** After this many requests in a row without an answer, robots.txt is asked for as a sign of life. */
const SILENCES_TO_DOUBT = 8;
/** A site that has answered before is worth a longer wait: this outlasts a restart of 15 seconds. */
const TRIES_FOR_A_KNOWN_SITE = 5;
const GIVEN_UP_MS = 10 * 60_000;

/** Whether an origin may be asked at all: its robots.txt, and whether it is alive. */
export class Origin {
  robots?: Robots;
  isChecking = false;

  constructor(
    private readonly context: Context,
    readonly url: string,
    readonly state: OriginState = { tries: 0, silences: 0 },
  ) {}

  async load(text?: string): Promise<void> {
    const { blobs, crawl, memory } = this.context;
    const name = this.state.robots;
    const { userAgent } = crawl.settings;
    this.robots = name === undefined ? undefined : memory.robots.get(name + userAgent);
    if (name === undefined || this.robots) return;
    this.robots = new Robots(text ?? String(await readBlob(blobs, robotsBlob(crawl.id, name))), userAgent);
    memory.robots.set(name + userAgent, this.robots);
  }

  givenUp(now: number): Failure | undefined {
    const { givenUp } = this.state;
    return givenUp && now < givenUp.until ? givenUp : undefined;
  }

  giveUp({ reason, message, skipped }: Failure, now: number): void {
    this.state.givenUp = { reason, message, skipped, until: now + GIVEN_UP_MS };
    this.state.tries = 0;
    this.state.tryAt = undefined;
  }

  /** Whether its pages have to wait for robots.txt. */
  needsCheck(now: number, needsRules: boolean): boolean {
    const { checkedAt, silences } = this.state;
    if (silences >= SILENCES_TO_DOUBT) return true;
    return needsRules && (checkedAt === undefined || now - checkedAt > LIMITS.robotsAgeMs);
  }

  async checked(answer: { text: string } | RobotsFailure, now: number): Promise<void> {
    if ('reason' in answer) return this.#checkFailed(answer, now);
    const { blobs, crawl } = this.context;
    const robots = answer.text ? digest(answer.text) : undefined;
    if (robots && robots !== this.state.robots)
      await blobs.create(robotsBlob(crawl.id, robots), Buffer.from(answer.text));
    Object.assign(this.state, { robots, checkedAt: now, tries: 0, tryAt: undefined, silences: 0 });
    await this.load(answer.text);
  }

  #checkFailed(failure: RobotsFailure, now: number): void {
    const { state } = this;
    const isKnown = state.checkedAt !== undefined;
    if (isKnown && state.silences < SILENCES_TO_DOUBT) {
      // Only the refresh failed. RFC 9309 lets the rules that were read last stand meanwhile.
      state.checkedAt = now - LIMITS.robotsAgeMs + GIVEN_UP_MS;
      return;
    }
    const tries = Math.max(this.context.crawl.settings.maxAttempts, isKnown ? TRIES_FOR_A_KNOWN_SITE : 1);
    const waitMs = Math.max(backoffMs(++state.tries), failure.retryAfterMs ?? 0);
    if (failure.retry && state.tries < tries && waitMs <= LIMITS.delayMs) state.tryAt = now + waitMs;
    else this.giveUp(failure, now);
  }
}
