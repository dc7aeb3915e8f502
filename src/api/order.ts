import * as z from 'zod';
import { InputError, messageOf } from '../model/errors.js';
import { type Options, OWNER_OPTIONS, optionsSchema, parseOptions } from '../model/options.js';
import { HOOKS } from '../model/program.js';
import { quote } from '../model/request.js';
import { type Seed, toSeed } from '../model/seeds.js';
import { API_LIMITS } from './limits.js';
import { Refusal } from './problem.js';
import { requestSchema } from './schemas.js';

/** What a caller asks of a start or a resume, checked. */
export interface Order {
  options: Options;
  seeds: Seed[];
  seedLists: string[];
  retryFailed?: boolean;
}

const seedsSchema = z.array(z.union([z.string(), requestSchema]));
const seedListsSchema = z.array(z.uuid()).max(API_LIMITS.seedLists);

export const seedListSchema = z
  .strictObject({
    seeds: seedsSchema.describe('URLs or requests; a bare example.com means https'),
    forceSeeds: seedsSchema.describe('Seeds to fetch again even if they are known'),
  })
  .partial();

export const startSchema = z.strictObject({
  ...seedListSchema.shape,
  seedLists: seedListsSchema.describe('Ids from POST /seed-lists. A list is used up by the call.').optional(),
  ...optionsSchema.omit(Object.fromEntries(OWNER_OPTIONS.map((name) => [name, true])) as object).shape,
});

export const resumeSchema = startSchema.extend({
  retryFailed: z.boolean().describe('Force every failed request').optional(),
});

/** What the command line and the library take, and what would name a file or code on the server. */
const LOCAL_FIELDS = ['crawler', 'out', 'overwrite', ...HOOKS];

export function parseOrder(body: Record<string, unknown>, kind: 'start' | 'resume'): Order {
  const { seeds, forceSeeds, seedLists = [], retryFailed, ...options } = body;
  const barred = [...OWNER_OPTIONS, ...LOCAL_FIELDS].find((name) => name in options);
  if (barred) throw new Refusal(403, `A caller cannot set ${barred}. Only the owner of the stack, or of serve, can.`);
  if (retryFailed !== undefined && kind === 'start') throw new InputError('retryFailed is part of a resume');
  if (retryFailed !== undefined && typeof retryFailed !== 'boolean') {
    throw new InputError('retryFailed must be true or false');
  }
  const lists = seedListsSchema.safeParse(seedLists).data;
  if (!lists) throw new InputError(`seedLists must be a list of up to ${API_LIMITS.seedLists} ids from /seed-lists`);
  return {
    options: keepingHost(parseOptions(options, { others: ['seeds', 'forceSeeds', 'seedLists', 'retryFailed'] })),
    seeds: parseSeeds({ seeds, forceSeeds }),
    seedLists: lists,
    retryFailed,
  };
}

export function parseSeeds(lists: Record<string, unknown>): Seed[] {
  return Object.entries(lists).flatMap(([name, list = []]) => {
    if (!Object.hasOwn(seedListSchema.shape, name)) {
      throw new InputError(`A seed list has no field ${quote(name)}; it has seeds and forceSeeds`);
    }
    if (!Array.isArray(list)) throw new InputError(`${name} must be a list of URLs`);
    return list.map((input, index) => {
      try {
        const seed = toSeed(input, name === 'forceSeeds');
        keepingHost(seed.request);
        return seed;
      } catch (error) {
        throw new InputError(`${name}[${index}]: ${messageOf(error)}`);
      }
    });
  });
}

/** Where sites share an address, another Host would take the owner's secret headers to another site. */
function keepingHost<T extends Pick<Options, 'headers'>>(given: T): T {
  if (Object.keys(given.headers ?? {}).some((name) => name.toLowerCase() === 'host')) {
    throw new InputError('A caller cannot set the Host header');
  }
  return given;
}
