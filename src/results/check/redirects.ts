import { LIMITS } from '../../model/limits.js';
import type { Entry } from '../source.js';
import type { Hop, RedirectChain } from './faults.js';
import { type Verdict, verdictOn } from './verdict.js';

const CHAIN_ENDS = { ok: 'ok', broken: 'broken', unverified: 'unseen' } as const;

/** The redirects of a crawl. It takes two walks, since a redirect's target may come before the redirect. */
export class Redirects {
  readonly #locations = new Map<string, string>();
  readonly #targets = new Set<string>();
  readonly #answers = new Map<string, { status?: number; verdict: Verdict }>();

  get sources(): string[] {
    return [...this.#locations.keys()];
  }

  add(entry: Entry): void {
    const { request, result } = entry;
    if (!result?.location || request.key !== undefined) return;
    this.#locations.set(request.url, result.location);
    this.#targets.add(result.location);
    this.#noteAnswer(entry);
  }

  isTarget({ request }: Entry): boolean {
    return request.key === undefined && this.#targets.has(request.url);
  }

  /** For the entries of the second walk. */
  addIfTarget(entry: Entry): void {
    if (this.isTarget(entry)) this.#noteAnswer(entry);
  }

  /** The URLs that a browser asks for, `start` first. A loop ends with the URL that comes again. */
  pathFrom(start: string): string[] {
    const path = [start];
    for (let url = this.#locations.get(start); url !== undefined; url = this.#locations.get(url)) {
      const isLoop = path.includes(url);
      if (path.push(url) > LIMITS.redirects + 1 || isLoop) break;
    }
    return path;
  }

  hopAt = (url: string): Hop => ({ url, status: this.#answers.get(url)?.status });

  chains(): RedirectChain[] {
    const { sources } = this;
    const shown = new Set<string>();
    // A chain starts at a URL that nothing redirects to. A loop has none, so the other URLs are tried afterwards.
    return [...sources.filter((url) => !this.#targets.has(url)), ...sources].flatMap((start) => {
      if (shown.has(start)) return [];
      const path = this.pathFrom(start);
      for (const url of path) shown.add(url);
      const { verdict = 'unverified' } = this.#answers.get(path.at(-1) ?? start) ?? {};
      return { hops: path.map(this.hopAt), end: new Set(path).size < path.length ? 'loop' : CHAIN_ENDS[verdict] };
    });
  }

  #noteAnswer(entry: Entry): void {
    this.#answers.set(entry.request.url, { status: entry.result?.status, verdict: verdictOn(entry) });
  }
}
