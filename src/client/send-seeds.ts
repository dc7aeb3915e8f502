import pMap from 'p-map';
import { API_LIMITS } from '../api/limits.js';
import { InputError } from '../model/errors.js';
import type { RequestInput } from '../model/request.js';
import type { Seed, Seeds } from '../model/seeds.js';
import type { ApiClient } from './client.js';

interface SeedList {
  seeds: RequestInput[];
  forceSeeds: RequestInput[];
}

/** Leaves room for one more seed, and for the options. */
const LIST_BYTES = API_LIMITS.payloadBytes - 500_000;

/** The reverse of `toSeed`. */
function inputOf({ request, authorization }: Seed): RequestInput {
  let { url } = request;
  if (authorization) {
    const credentials = Buffer.from(authorization.slice('Basic '.length), 'base64').toString();
    url = url.replace('//', () => `//${encodeURIComponent(credentials).replace('%3A', ':')}@`);
  }
  return Object.keys(request).length === 1 ? url : { ...request, url };
}

/**
 * Streams seeds to the API, and returns the fields that name them in a start or a resume: the full lists that went
 * ahead, and the seeds that are left over.
 */
export async function sendSeeds(
  client: ApiClient,
  seeds: Seeds,
  signal?: AbortSignal,
): Promise<SeedList & { seedLists: string[] }> {
  let list: SeedList = { seeds: [], forceSeeds: [] };
  async function* fullLists(): AsyncGenerator<SeedList> {
    let [count, lists, bytes] = [0, 0, 0];
    for await (const seed of seeds) {
      const input = inputOf(seed);
      list[seed.force ? 'forceSeeds' : 'seeds'].push(input);
      if (++count > API_LIMITS.seeds || lists > API_LIMITS.seedLists) {
        throw new InputError(`One call takes only the first ${count - 1} of these seeds. Add the rest with --resume.`);
      }
      bytes += Buffer.byteLength(JSON.stringify(input)) + 1;
      if (bytes < LIST_BYTES) continue;
      const full = list;
      [list, bytes] = [{ seeds: [], forceSeeds: [] }, 0];
      lists++;
      yield full;
    }
  }
  const send = async (body: SeedList): Promise<string> =>
    (await client.json<{ id: string }>('POST', 'seed-lists', { body })).id;
  const seedLists = await pMap(fullLists(), send, { concurrency: 3, signal });
  return { ...list, seedLists };
}
