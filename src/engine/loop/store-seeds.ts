import pMap from 'p-map';
import type { Settings } from '../../model/options.js';
import { usesBrowser } from '../../model/options.js';
import { digest } from '../../model/request.js';
import type { Seeds } from '../../model/seeds.js';
import { withoutFragment } from '../../model/url.js';
import { seedsBlob } from '../../storage/keys.js';
import type { Blobs } from '../../storage/ports.js';

const LIST_SEEDS = 10_000;
const LIST_CHARS = 4_000_000;
const NAMED_SEEDS = 5;

export interface StoredSeeds {
  lists: { blob: string; isForced: boolean }[];
  count: number;
  first: string[];
}

interface SeedList {
  texts: string[];
  isForced: boolean;
}

/** Streams seeds into lists, each of which becomes one job. Nothing reads them until then. */
export async function storeSeeds(blobs: Blobs, crawl: string, seeds: Seeds, settings: Settings): Promise<StoredSeeds> {
  const stored: StoredSeeds = { lists: [], count: 0, first: [] };
  const keepsRoutes = usesBrowser(settings);

  async function* lists(): AsyncGenerator<SeedList> {
    let list: SeedList = { texts: [], isForced: false };
    let chars = 0;
    for await (const seed of seeds) {
      const { request } = seed;
      const url = keepsRoutes ? request.url : withoutFragment(request.url);
      if (stored.count++ < NAMED_SEEDS) stored.first.push(url);
      const text = JSON.stringify(url === request.url ? seed : { ...seed, request: { ...request, url } });
      list.isForced ||= seed.force === true;
      chars += text.length;
      if (list.texts.push(text) < LIST_SEEDS && chars <= LIST_CHARS) continue;
      yield list;
      [list, chars] = [{ texts: [], isForced: false }, 0];
    }
    if (list.texts.length > 0) yield list;
  }

  async function store({ texts, isForced }: SeedList): Promise<StoredSeeds['lists'][number]> {
    const json = `[${texts.join(',\n')}]`;
    const blob = seedsBlob(crawl, digest(json));
    await blobs.create(blob, Buffer.from(json));
    return { blob, isForced };
  }
  const all = await pMap(lists(), store, { concurrency: 8 });
  stored.lists = [...new Map(all.map((list) => [list.blob, list])).values()];
  return stored;
}
