import type { CrawlStatus } from '../../model/status.js';
import { linkJudge } from '../../policy/link-policy.js';
import { Rules } from '../../policy/rules.js';
import { counted } from '../figures.js';
import { gapsOf, type Notice } from '../outcome.js';
import type { CrawlSource, Entry } from '../source.js';
import type { Whereabouts } from '../whereabouts.js';
import type { CheckResult } from './faults.js';
import { verdictOn } from './verdict.js';

const EXAMPLES = 5;

/** The reasons that need no notice here: the user's own filters, and those that `gapsOf` reports. */
const TOLD_ELSEWHERE = new Set([
  'excluded',
  'not-included',
  'out-of-scope',
  'passed-over',
  'robots',
  'host-limit',
  'unreachable',
]);

class Examples {
  count = 0;
  readonly lines: string[] = [];

  add(line: string): void {
    if (this.count++ < EXAMPLES) this.lines.push(line);
  }

  notice(cause: string, text: (count: number) => string): Notice[] {
    return this.count > 0 ? [{ cause, text: text(this.count), details: this.lines }] : [];
  }
}

/** What a check has not seen. A gap fails the check even if no fault is found, and a note does not. */
export class Coverage {
  /** Whether some page loads an asset. It matters only if the crawl requested none. */
  hasAssets = false;
  readonly #failed = new Examples();
  readonly #unverified = new Examples();
  readonly #closedSeeds = new Examples();
  readonly #rules: Rules;
  readonly #known = new Set<string>();
  #isCutByDepth = false;

  constructor(
    private readonly source: CrawlSource,
    private readonly status: CrawlStatus,
  ) {
    this.#rules = new Rules(status.options);
  }

  async add(entry: Entry): Promise<void> {
    const { request, result } = entry;
    if (!result || result.state === 'pending') return;
    const { state, reason = '', message, unfollowed, links = [] } = result;
    if (verdictOn(entry) === 'unverified' && !TOLD_ELSEWHERE.has(reason)) {
      const isOurs = request.role !== 'external' && reason !== 'too-large' && state === 'failed';
      (isOurs ? this.#failed : this.#unverified).add(`${request.url}: ${message}`);
    }
    if (request.depth === 0 && unfollowed === 'nofollow' && links.length > 0) this.#closedSeeds.add(request.url);
    if (request.depth === this.status.options.maxDepth) this.#isCutByDepth ||= await this.#leadsFurther(entry);
  }

  notices(whereabouts: Whereabouts): Pick<CheckResult, 'gaps' | 'notes'> {
    const { leftOut, options } = this.status;
    const ofCrawl = gapsOf(this.status, whereabouts).filter(({ cause }) => cause !== 'too-deep' || this.#isCutByDepth);
    const gaps = [
      ...ofCrawl.filter(({ cause }) => cause !== 'robots'),
      ...this.#failed.notice('failed', (n) => `The crawl could not read ${counted(n, 'URL')} of the site.`),
      ...this.#closedSeeds.notice(
        'nofollow',
        () => 'A seed says nofollow. If the site is your own, add --ignore-robots.',
      ),
    ];
    if (this.hasAssets && !options.checkAssets) {
      gaps.push({
        cause: 'assets',
        text: 'The crawl requested no assets. Crawl with --check-assets, or check the URL.',
      });
    }
    const notes = [
      ...ofCrawl.filter(({ cause }) => cause === 'robots'),
      ...this.#unverified.notice('unverified', (n) => `There is no telling whether ${counted(n, 'URL')} would work.`),
    ];
    if (leftOut.nofollow && this.#closedSeeds.count === 0) {
      const text = `Pages that say nofollow hold ${counted(leftOut.nofollow, 'link')}. --ignore-robots follows them.`;
      notes.push({ cause: 'nofollow', text });
    }
    if (leftOut['out-of-scope'] && !options.checkExternal) {
      notes.push({
        cause: 'external',
        text: 'Links that leave the site were not checked. --check-external does that.',
      });
    }
    return { gaps, notes };
  }

  /** Whether the depth limit hides a URL behind this page. Most links of the deepest pages lead to known ones. */
  async #leadsFurther({ request, result }: Entry): Promise<boolean> {
    if (!result) return false;
    const judge = linkJudge({ rules: this.#rules, settings: this.status.options }, result, request);
    for (const url of result.links ?? []) {
      if (this.#known.has(url) || judge(url)?.reason !== 'too-deep') continue;
      if (!(await this.source.find(url))) return true;
      this.#known.add(url);
    }
    return (result.enqueued ?? []).length > 0;
  }
}
