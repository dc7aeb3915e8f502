import { isDeepStrictEqual } from 'node:util';
import { DEFAULTS, type Options, OWNER_OPTIONS, usesBrowser } from '../model/options.js';
import type { Seed } from '../model/seeds.js';
import { originOf } from '../model/url.js';
import { seedKey } from '../storage/keys.js';
import type { CrawlRow } from '../storage/rows.js';
import { getOne } from '../storage/table.js';
import type { Backend } from './backend.js';
import { Refusal } from './problem.js';

/**
 * A caller's options under the owner's terms. On a resume, and with `since`, the terms of today hold and not those of the
 * `stored` crawl: a permission that the owner has withdrawn is gone.
 */
export function withOwnerOptions(
  { owner, program }: Pick<Backend, 'owner' | 'program'>,
  given: Options,
  stored?: CrawlRow,
): Options {
  const fixed = (Object.keys(given) as (keyof Options)[]).find(
    (name) => owner.options[name] !== undefined && !isDeepStrictEqual(owner.options[name], given[name]),
  );
  if (fixed) throw new Refusal(403, `The owner has set ${fixed} for every crawl, so a caller cannot`);
  if ((given.ceiling ?? 0) > owner.maxCeiling) {
    throw new Refusal(403, `ceiling may be at most ${owner.maxCeiling}, which is the limit that the owner has set`);
  }
  const defaults = program?.().options ?? {};
  const chosen = Object.entries(owner.options).filter(([, value]) => value !== undefined);
  const reserved = OWNER_OPTIONS.map((name) => [name, defaults[name]]);
  const ceiling = given.ceiling ?? stored?.settings.ceiling ?? defaults.ceiling ?? DEFAULTS.ceiling;
  const options = {
    ...(stored ? {} : defaults),
    ...given,
    ceiling: Math.min(ceiling, owner.maxCeiling),
    ...Object.fromEntries([...reserved, ...chosen]),
  };
  if (owner.canRender === false && usesBrowser({ ...stored?.settings, ...options })) {
    throw new Refusal(403, 'The crawl renders pages, and the owner has not given the stack the render prop');
  }
  return options;
}

/**
 * Headers go to the hosts of seeds, and may be secrets. So a caller who inherits them, from the owner's module or from
 * a `stored` crawl, may add seeds only where the headers go already. If the module has no seeds, its
 * headers are meant for every seed.
 */
export async function* checkSeedOrigins(
  backend: Backend,
  given: Options,
  seeds: AsyncIterable<Seed>,
  stored?: CrawlRow,
): AsyncGenerator<Seed> {
  const program = backend.program?.();
  const inherited = (stored?.settings ?? program?.options)?.headers ?? {};
  if (given.headers || Object.keys(inherited).length === 0) return yield* seeds;

  const homes = new Set(stored?.seeds.map(originOf));
  if (program && isDeepStrictEqual(inherited, program.options.headers)) {
    let hasSeeds = false;
    for await (const { request } of program.seeds) {
      homes.add(originOf(request.url));
      hasSeeds = true;
    }
    if (!hasSeeds) return yield* seeds;
  }
  for await (const seed of seeds) {
    const origin = originOf(seed.request.url);
    if (!homes.has(origin) && !(stored && (await getOne(backend.table, seedKey(stored.id, origin))))) {
      throw new Refusal(403, `The crawl's headers are not meant for ${origin}. To add that seed, give headers anew.`);
    }
    homes.add(origin);
    yield seed;
  }
}
