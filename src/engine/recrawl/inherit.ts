import { isDeepStrictEqual } from 'node:util';
import type { Options } from '../../model/options.js';
import { requestOf } from '../../model/request.js';
import type { Seed, SeedOrigin, Seeds } from '../../model/seeds.js';
import { originOf } from '../../model/url.js';
import { changedReading } from '../../policy/resume.js';
import { readCrawl } from '../../storage/crawls.js';
import { SHARDS, seedKey, seedListKey, urlPartition } from '../../storage/keys.js';
import type { Store, Table } from '../../storage/ports.js';
import type { CrawlRow, Since, UrlRow } from '../../storage/rows.js';
import { readBlob } from '../../storage/segment.js';
import { scan } from '../../storage/table.js';
import { ROWS_PER_JOB } from '../jobs/scanning.js';

export interface Inherited {
  since: Since;
  options: Options;
  seeds: Seeds;
}

/** What a new crawl takes over from an earlier one: the options and seeds that it is not given itself. */
export async function inherit(
  store: Store,
  since: Pick<Since, 'id' | 'folder' | 'replay'>,
  given: Pick<Inherited, 'options' | 'seeds'> & Pick<CrawlRow, 'program'>,
): Promise<Inherited> {
  const earlier = (await readCrawl(store.table, since.id)).value;
  // A replay makes no request at all, and has no old pages to spare.
  const options = {
    ...earlier.settings,
    ...(since.replay && { webhook: undefined, maxAge: undefined }),
    ...given.options,
  };
  const isSame = (name: keyof Options): boolean => isDeepStrictEqual(earlier.settings[name], options[name]);
  const readsAlike =
    earlier.listsSeeds === true &&
    !earlier.program &&
    !given.program &&
    !changedReading(earlier.settings, options) &&
    (['userAgent', 'headers', 'types'] as const).every(isSame);

  async function* seeds(): AsyncGenerator<Seed> {
    let hasOwn = false;
    for await (const seed of given.seeds) {
      hasOwn = true;
      yield seed;
    }
    if (!hasOwn) yield* earlier.listsSeeds ? listedSeeds(store, earlier.id) : plantedSeeds(store.table, earlier.id);
  }
  return {
    since: { ...since, createdAt: earlier.createdAt, readsAlike, inheritsHeaders: given.options.headers === undefined },
    options,
    seeds: seeds(),
  };
}

async function* listedSeeds({ table, blobs }: Store, id: string): AsyncGenerator<Seed> {
  const { pk, sk: prefix } = seedListKey(id);
  for await (const rows of scan<{ blob: string }>(table, { pk, prefix, limit: 1000 })) {
    for (const { value } of rows) {
      const seeds: Seed[] = JSON.parse(String(await readBlob(blobs, value.blob)));
      for (const { request, authorization } of seeds) yield { request, authorization };
    }
  }
}

/** Format 1 kept no list of its seeds, and had a row for each. */
async function* plantedSeeds(table: Table, id: string): AsyncGenerator<Seed> {
  for (let shard = 0; shard < SHARDS; shard++) {
    for await (const rows of scan<UrlRow>(table, { pk: urlPartition(id, shard), limit: ROWS_PER_JOB })) {
      const seeds = rows
        .map(({ value }) => value)
        .filter(({ url, seed, depth, role }) => depth === 0 && !role && url === seed);
      const origins = [...new Set(seeds.map(({ url }) => originOf(url)))];
      const known = await table.get<SeedOrigin>(origins.map((origin) => seedKey(id, origin)));
      const passwords = new Map(known.map((row) => [row?.value.origin, row?.value.authorization]));
      for (const seed of seeds) yield { request: requestOf(seed), authorization: passwords.get(originOf(seed.url)) };
    }
  }
}
