import { digest } from '../../model/request.js';
import type { Seeds } from '../../model/seeds.js';
import { seedsBlob } from '../../storage/keys.js';
import type { Blobs } from '../../storage/ports.js';

const CHUNK_SEEDS = 2000;

const CHUNK_CHARS = 2_000_000;

const NAMED_SEEDS = 5;

export interface StoredSeeds {
  blobs: string[];
  count: number;
  first: string[];
}

/** Streams seeds into chunks, each of which becomes one job. Nothing reads them until then. */
export async function storeSeeds(blobs: Blobs, crawl: string, seeds: Seeds): Promise<StoredSeeds> {
  const stored: StoredSeeds = { blobs: [], count: 0, first: [] };
  let chunk: string[] = [];
  let chars = 0;
  async function flush(): Promise<void> {
    const json = `[${chunk.join(',\n')}]`;
    const name = seedsBlob(crawl, digest(json));
    chunk = [];
    chars = 0;
    await blobs.create(name, Buffer.from(json));
    if (!stored.blobs.includes(name)) stored.blobs.push(name);
  }
  for await (const seed of seeds) {
    if (stored.count++ < NAMED_SEEDS) stored.first.push(seed.request.url);
    const json = JSON.stringify(seed);
    chars += json.length;
    if (chunk.push(json) === CHUNK_SEEDS || chars > CHUNK_CHARS) await flush();
  }
  if (chunk.length > 0) await flush();
  return stored;
}
