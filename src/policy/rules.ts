import { LRUCache } from 'lru-cache';
import type { Failure } from '../model/failure.js';
import type { Settings } from '../model/options.js';
import { type Pattern, toPattern, toRule } from '../model/patterns.js';
import type { Provenance, QueuedUrl } from '../model/queued-url.js';
import { type Scope, Scopes } from './scope.js';
import { trapIn } from './traps.js';

type RuleSettings = Pick<Settings, 'scope' | 'include' | 'exclude' | 'rules'>;

/** Decides which links the crawl may follow, and says why not. */
export class Rules {
  readonly scopes: Scopes;
  readonly #exclusions: Pattern[];
  /** A link has to match one pattern of each list. */
  readonly #inclusions: Pattern[][];
  /** Most links stand on many pages, and matching them is the dear part. */
  readonly #verdicts?: LRUCache<string, Failure | false>;

  constructor({ scope, include = [], exclude = [], rules = [] }: RuleSettings) {
    const parsed = rules.map(toRule);
    this.scopes = new Scopes(scope);
    this.#exclusions = [...exclude.map(toPattern), ...parsed.filter((rule) => rule.excludes)];
    this.#inclusions = [include.map(toPattern), parsed.filter((rule) => !rule.excludes)].filter((list) => list.length);
    if (this.#exclusions.length + this.#inclusions.length > 0) {
      this.#verdicts = new LRUCache({ max: 10_000, memoMethod: (url) => this.#match(url) ?? false });
    }
  }

  scopeOf(page: Pick<Provenance, 'seed' | 'scopeUrl' | 'scopes'>): Scope {
    return this.scopes.of(page);
  }

  refusal(url: string, scope: Scope): Failure | undefined {
    if (!scope.contains(url)) return { reason: 'out-of-scope', message: `It is outside ${scope.name}` };
    return trapIn(url) ?? (this.#verdicts?.memo(url) || undefined);
  }

  /** For a request that is not a plain link: a redirect's target, or one stored before the rules changed. */
  refusalOf(request: QueuedUrl): Failure | undefined {
    if (request.chosen || request.role === 'sitemap' || request.url === request.seed) return undefined;
    if (request.depth === 0 || request.role) return this.veto(request.url);
    return this.refusal(request.url, this.scopeOf(request));
  }

  /** What holds even where the scope does not: for a seed's redirect, and for a link that is only checked. */
  veto(url: string): Failure | undefined {
    const refusal = trapIn(url) ?? (this.#verdicts?.memo(url) || undefined);
    return refusal?.reason === 'not-included' ? undefined : refusal;
  }

  #match(url: string): Failure | undefined {
    const exclusion = this.#exclusions.find((pattern) => pattern.test(url));
    if (exclusion) return { reason: 'excluded', message: `It matches the exclusion ${exclusion.source}` };
    const missed = this.#inclusions.find((patterns) => !patterns.some((pattern) => pattern.test(url)));
    return (
      missed && { reason: 'not-included', message: `It matches none of ${missed.map((p) => p.source).join(', ')}` }
    );
  }
}
