import { LRUCache } from 'lru-cache';
import type { Settings } from '../model/options.js';
import type { Provenance, ScopeRoot } from '../model/queued-url.js';
import { domainOf, hostOf, originOf, pathAndQueryOf, pathOf } from '../model/url.js';

export interface Scope {
  /** For people. Scopes of one name are the same. */
  name: string;
  contains(url: string): boolean;
}

interface SeedScope extends Scope {
  /** Any two scopes that share a URL lie one inside the other, and the wider one has the lower number. */
  narrowness: number;
  /** A URL that it contains. */
  home: string;
}

const covers = (outer: SeedScope, inner: SeedScope): boolean =>
  outer.narrowness <= inner.narrowness && outer.contains(inner.home);

/** A host and its `www.` twin are one site. */
function siteOf(url: string): string {
  const host = hostOf(url);
  return host.startsWith('www.') ? host.slice(4) : host;
}

function scopeOfSeed(kind: Settings['scope'], { seed, scopeUrl: home = seed }: ScopeRoot): SeedScope {
  if (kind === 'any') return { name: 'anywhere', narrowness: -1, home, contains: () => true };
  const site = siteOf(home);
  // A seed that redirects to another domain often lands on one corner of a very large site.
  const leftDomain = home !== seed && domainOf(hostOf(home)) !== domainOf(hostOf(seed));
  if (kind === 'prefix' || leftDomain) {
    const folder = pathOf(home).replace(/[^/]*$/, '');
    const contains = (url: string): boolean => siteOf(url) === site && pathAndQueryOf(url).startsWith(folder);
    return { name: `the folder ${originOf(home)}${folder}`, narrowness: folder.length, home, contains };
  }
  if (kind === 'host')
    return { name: `the host ${site}`, narrowness: 1, home, contains: (url) => siteOf(url) === site };
  const domain = domainOf(hostOf(home));
  const contains = (url: string): boolean => siteOf(url) === site || domainOf(hostOf(url)) === domain;
  return { name: `the domain ${domain}`, narrowness: 0, home, contains };
}

/** Only what a handler enqueues from many sites has more scopes than this, and keeps the first. */
const MAX_SCOPES = 16;

type Scoped = Pick<Provenance, 'seed' | 'scopeUrl' | 'scopes'>;

const rootsOf = ({ seed, scopeUrl, scopes }: Scoped): ScopeRoot[] => scopes ?? [{ seed, scopeUrl }];

/** A page's links may lead into the scope of every seed that leads to the page, so a new seed takes no page away. */
export class Scopes {
  readonly #known = new LRUCache<string, SeedScope>({ max: 1000 });

  constructor(private readonly kind: Settings['scope']) {}

  of(page: Scoped): Scope {
    if (!page.scopes) return this.#of(page);
    const scopes = page.scopes.map((root) => this.#of(root));
    const name = scopes.map((scope) => scope.name).join(' and ');
    return { name, contains: (url) => scopes.some((scope) => scope.contains(url)) };
  }

  /** The `scopes` of a link: those of its page that it lies in. */
  ofLink(page: Scoped, url: string): ScopeRoot[] | undefined {
    const roots = page.scopes?.filter((root) => this.#of(root).contains(url));
    return roots?.length ? this.#unlessOwn(page, roots) : undefined;
  }

  /** Whether a new way to a page brings a scope that the page does not have yet. */
  widens(page: Scoped, way: Scoped): boolean {
    const roots = rootsOf(page);
    return roots.length < MAX_SCOPES && rootsOf(way).some((root) => !this.#isAmong(roots, root));
  }

  /** The `scopes` of a page that two ways lead to, of which `kept` is the one that it keeps as its provenance. */
  join(kept: Scoped, other: Scoped): ScopeRoot[] | undefined {
    const added = rootsOf(other).filter((root) => !this.#isAmong(rootsOf(kept), root));
    const roots = [...rootsOf(kept).filter((root) => !this.#isAmong(added, root)), ...added];
    return this.#unlessOwn(kept, roots.slice(0, MAX_SCOPES));
  }

  #isAmong(roots: ScopeRoot[], root: ScopeRoot): boolean {
    return roots.some((other) => covers(this.#of(other), this.#of(root)));
  }

  #unlessOwn(own: ScopeRoot, roots: ScopeRoot[]): ScopeRoot[] | undefined {
    return roots.every((root) => this.#of(root).name === this.#of(own).name) ? undefined : roots;
  }

  #of(root: ScopeRoot): SeedScope {
    const key = root.scopeUrl ? `${root.seed} ${root.scopeUrl}` : root.seed;
    let scope = this.#known.get(key);
    if (!scope) {
      scope = scopeOfSeed(this.kind, root);
      this.#known.set(key, scope);
    }
    return scope;
  }
}
