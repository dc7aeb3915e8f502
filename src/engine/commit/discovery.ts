import type { Provenance, QueuedUrl } from '../../model/queued-url.js';
import { provenanceOf } from '../../model/queued-url.js';
import { digest, keyOf, requestOf } from '../../model/request.js';
import type { Rules } from '../../policy/rules.js';
import { BLANK_ROW } from '../../storage/blanks.js';
import { urlKey } from '../../storage/keys.js';
import type { UrlRow } from '../../storage/rows.js';
import type { Context, Known } from '../context.js';
import { spreadOf } from '../hosts/spread.js';
import type { Revision, Revisions } from './revisions.js';

/** Any way to a URL as a page beats the ways to it that are only checked, whatever their depth. */
const ROLE_RANKS = { sitemap: 0, asset: 1e9, external: 2e9, unlinked: 3e9 };

const rankOf = ({ depth, role }: Provenance): number => depth + (role ? ROLE_RANKS[role] : 0);

/** The URL row once another way to it is known, or `undefined` if that way adds nothing. */
function improved({ scopes }: Rules, url: UrlRow, way: QueuedUrl, finder: string): UrlRow | undefined {
  const isForced = (way.round ?? 0) > (url.round ?? 0);
  const isNearer = rankOf(way) < rankOf(url);
  const arePages = !url.role && !way.role;
  const isWider = arePages && scopes.widens(url, way);
  if (!isForced && !isNearer && !isWider) return undefined;

  const next = { ...url };
  if (isNearer) Object.assign(next, provenanceOf(way));
  if (arePages) next.scopes = isNearer ? scopes.join(way, url) : scopes.join(url, way);
  if (isWider) next.rejudge = true;
  if (isForced) Object.assign(next, { round: way.round, hops: way.hops });
  // The first request for a key stays, unless the user gives it anew.
  if (isForced && way.parent === undefined) Object.assign(next, JSON.parse(JSON.stringify(requestOf(way))));
  if (next.role !== url.role && !isForced) next.round = (url.round ?? 0) + 1;
  if (url.role === 'unlinked' && next.role !== url.role) {
    Object.assign(next, { foundBy: finder, todo: undefined, lastAttempt: undefined });
  }
  return next;
}

/** Takes the URLs that a segment leads to into the crawl, if they are new, nearer, in a wider scope or forced. */
export class Discovery {
  readonly #gathered = new Map<string, Known & { id: string }>();

  constructor(
    private readonly context: Context,
    private readonly revisions: Revisions,
  ) {}

  /** Names a kind of link from a page. Of two links of one kind to a URL, the nearer says all. */
  wayFrom(page: QueuedUrl, kind: string): string {
    return `${this.context.crawl.run} ${kind} ${this.context.rules.scopeOf(page).name}`;
  }

  /** Whether such a link would add nothing. It is cheap, and true of most links. */
  has(key: string, rank: number, way: string): boolean {
    const covers = (known: Known | undefined): boolean =>
      known !== undefined && known.rank <= rank && known.way === way;
    return covers(this.context.memory.known.get(key)) || covers(this.#gathered.get(key));
  }

  /** `spreads`: a new URL may go to any of the lanes that its host can be spread over. */
  add(request: QueuedUrl, way: string, spreads = false): void {
    const { rules, crawl } = this.context;
    const key = keyOf(request);
    const rank = rankOf(request);
    if (!request.round && this.has(key, rank, way)) return;
    const id = digest(key);
    const { source } = this.revisions;
    const slot = spreads ? Number.parseInt(id.slice(-6), 16) % spreadOf(crawl) || undefined : undefined;
    this.#gathered.set(key, { id, rank, way });
    const take: Revision = (url) =>
      url
        ? improved(rules, url, request, source)
        : { ...BLANK_ROW, ...request, state: 'pending', attempts: 0, failures: 0, slot, foundBy: source };
    this.revisions.revise(id, take, { mayBeStale: true });
  }

  /** Those of some URLs that the crawl has not taken in. */
  async unknownAmong(urls: string[]): Promise<Set<string>> {
    const { table, crawl, memory } = this.context;
    const unsure = [...new Set(urls)].filter((url) => !memory.known.has(url) && !this.#gathered.has(url));
    const rows = await table.get(
      unsure.map((url) => urlKey(crawl.id, digest(url))),
      { stale: true },
    );
    return new Set(unsure.filter((_, i) => !rows[i]));
  }

  /** Call it once the revisions are saved. Returns how many URLs this segment was the first to find. */
  finish(): number {
    let found = 0;
    for (const [key, { id, way }] of this.#gathered) {
      const url = this.revisions.rowOf(id);
      if (!url) continue;
      this.context.memory.known.set(key, { rank: rankOf(url), way });
      if (url.foundBy === this.revisions.source && url.role !== 'sitemap' && url.role !== 'unlinked') found++;
    }
    return found;
  }
}
