import { LRUCache } from 'lru-cache';
import type { Access } from '../http/access.js';
import type { RobotsFetcher } from '../http/fetch-robots.js';
import { fetchRobots } from '../http/fetch-robots.js';
import type { Requester } from '../http/requester.js';
import { LIMITS } from '../model/limits.js';
import type { Settings } from '../model/options.js';
import { hostOf, originOf, pathAndQueryOf } from '../model/url.js';
import { Robots } from '../policy/robots.js';
import { Gate } from './gate.js';

const UNREACHABLE_MS = 30_000;

/**
 * The engine paces pages, and never hears of what they load. So in a crawl that renders, all requests meet here,
 * where a host's limits and its robots.txt hold for the two kinds together.
 */
export class Manners {
  readonly #gates = new LRUCache<string, Gate>({ max: 5000 });
  /** `undefined` for an origin whose robots.txt gave no answer. */
  readonly #robots = new LRUCache<string, Promise<Robots | undefined>>({ max: 200, ttl: LIMITS.robotsAgeMs });

  constructor(
    private readonly settings: Settings,
    private readonly unpaced: Requester,
  ) {}

  /** `onStart` is called when the wait for the host is over. */
  request(
    ...[request, access, sending, onStart]: [...Parameters<Requester>, onStart?: () => void]
  ): ReturnType<Requester> {
    return this.#gate(request.url).pass(access.signal, () => {
      onStart?.();
      return this.unpaced(request, access, sending);
    });
  }

  /** For the engine. The answer is kept, so that the site is not asked a second time for the browser. */
  readonly robots: RobotsFetcher = async (origin, access) => {
    const answer = await fetchRobots((...args) => this.request(...args), origin, access);
    if ('text' in answer) this.#learn(origin, answer.text);
    return answer;
  };

  async allows(url: string, access: Access): Promise<boolean> {
    if (this.settings.ignoreRobots) return true;
    const robots = await this.#rulesOf(originOf(url), access);
    return robots !== undefined && !robots.forbidding(pathAndQueryOf(url));
  }

  #rulesOf(origin: string, access: Access): Promise<Robots | undefined> {
    const known = this.#robots.get(origin);
    if (known) return known;
    const asked = this.robots(origin, access).then((answer) => {
      if (access.signal.aborted) this.#robots.delete(origin);
      return 'text' in answer ? this.#robots.get(origin) : undefined;
    });
    this.#robots.set(origin, asked, { ttl: UNREACHABLE_MS });
    return asked;
  }

  #learn(origin: string, text: string): void {
    const { userAgent, delayMs, ignoreRobots } = this.settings;
    const robots = new Robots(text, userAgent);
    this.#robots.set(origin, Promise.resolve(robots));
    if (!ignoreRobots) this.#gate(`${origin}/`).gapMs = Math.max(delayMs, robots.delayMs);
  }

  #gate(url: string): Gate {
    const known = this.#gates.get(hostOf(url));
    if (known) return known;
    const gate = Object.assign(new Gate(this.settings.hostConcurrency), { gapMs: this.settings.delayMs });
    this.#gates.set(hostOf(url), gate);
    return gate;
  }
}
