import { randomUUID } from 'node:crypto';
import { pMapIterable } from 'p-map';
import { InputError } from '../model/errors.js';
import type { Seed } from '../model/seeds.js';
import type { Blobs } from '../storage/ports.js';
import { SCRATCH } from './backend.js';
import { API_LIMITS } from './limits.js';
import { Refusal } from './problem.js';

// Seeds past the payload limit come in several lists, each checked as it arrives and kept as a blob until a start or
// a resume names it.

export const SEED_LISTS = `${SCRATCH}seed-lists/`;

const folderOf = (id: string): string => `${SEED_LISTS}${id}/`;
const blobOf = (id: string): string => `${folderOf(id)}seeds.json`;

export async function storeSeedList(blobs: Blobs, seeds: Seed[]): Promise<string> {
  const id = randomUUID();
  await blobs.create(blobOf(id), Buffer.from(JSON.stringify(seeds)));
  return id;
}

export async function* readSeedLists(blobs: Blobs, ids: string[]): AsyncGenerator<Seed> {
  async function read(id: string): Promise<Buffer> {
    const bytes = await blobs.read(blobOf(id));
    if (!bytes) throw new InputError(`The seed list ${id} is used up, or has expired. Send it again.`);
    return bytes;
  }
  let count = 0;
  for await (const bytes of pMapIterable(ids, read, { concurrency: 4 })) {
    const seeds: Seed[] = JSON.parse(String(bytes));
    count += seeds.length;
    if (count > API_LIMITS.seeds) {
      throw new Refusal(413, `One call takes at most ${API_LIMITS.seeds} seeds. Add the rest with a resume.`);
    }
    yield* seeds;
  }
}

/** A list that stays behind only expires later, so a fault here does not spoil the call that used it. */
export async function discardSeedLists(blobs: Blobs, ids: string[]): Promise<void> {
  await Promise.allSettled(ids.map((id) => blobs.remove(folderOf(id))));
}
