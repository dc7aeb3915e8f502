import * as z from 'zod';
import { InputError, messageOf } from '../model/errors.js';
import { type Options, OWNER_OPTIONS, optionsSchema, parseOptions } from '../model/options.js';
import { HOOKS } from '../model/program.js';
import { quote } from '../model/request.js';
import { type Seed, toSeed } from '../model/seeds.js';
import { parseFields } from './call.js';
import { type NamedExport, namedExportSchema, parseExports } from './exports.js';
import { isCrawlId } from './ids.js';
import { API_LIMITS } from './limits.js';
import { Refusal } from './problem.js';
import { requestSchema } from './schemas.js';

/** What a caller asks of a start or a resume, checked. */
export interface RunRequest {
  options: Options;
  seeds: Seed[];
  seedLists: string[];
  retryFailed?: boolean;
  exports?: NamedExport[];
  since?: { id: string; replay?: boolean };
}

const seedsSchema = z.array(z.union([z.string(), requestSchema]));
const SEED_LISTS_ERROR = `must be a list of up to ${API_LIMITS.seedLists} ids from /seed-lists`;

export const seedListSchema = z
  .strictObject({
    seeds: seedsSchema.describe('URLs or requests; a bare example.com means https'),
    forceSeeds: seedsSchema.describe('Seeds to fetch again even if they are known'),
  })
  .partial();

const earlierSchema = z.string({ error: 'must be the id of a crawl' }).refine(isCrawlId, 'must be the id of a crawl');

const RUN_FIELDS = {
  seedLists: z
    .array(z.uuid(SEED_LISTS_ERROR), SEED_LISTS_ERROR)
    .max(API_LIMITS.seedLists, SEED_LISTS_ERROR)
    .describe('Ids from POST /seed-lists. A list is used up by the call.'),
};
const START_FIELDS = {
  since: earlierSchema.describe('An earlier crawl to compare with. Its seeds and options hold unless they are given.'),
  replay: earlierSchema.describe('As since, but every page comes from that crawl, and no request is made'),
};
const RESUME_FIELDS = { retryFailed: z.boolean('must be true or false').describe('Force every failed request') };

/** All but the seeds, the exports and the options, which have checks of their own. */
const fieldsSchema = z.object({ ...RUN_FIELDS, ...START_FIELDS, ...RESUME_FIELDS }).partial();

const runSchema = z.strictObject({
  ...seedListSchema.shape,
  ...RUN_FIELDS,
  exports: z.array(namedExportSchema).describe("Written when the crawl finishes: to S3, or into serve's folder"),
  ...optionsSchema.omit(Object.fromEntries(OWNER_OPTIONS.map((name) => [name, true])) as object).shape,
});

export const startSchema = runSchema.extend(START_FIELDS).partial();
export const resumeSchema = runSchema.extend(RESUME_FIELDS).partial();

/** What the command line and the library take, and what would name a file or code on the server. */
const LOCAL_FIELDS = ['crawler', 'out', 'overwrite', ...HOOKS];

export function parseRunRequest(body: Record<string, unknown>, kind: 'start' | 'resume'): RunRequest {
  const barred = [...OWNER_OPTIONS, ...LOCAL_FIELDS].find((name) => name in body);
  if (barred) throw new Refusal(403, `A caller cannot set ${barred}. Only the owner of the stack, or of serve, can.`);
  if ('refresh' in body) throw new InputError('refresh is for a folder. Name the earlier crawl in since.');
  const misplaced = Object.keys(kind === 'start' ? RESUME_FIELDS : START_FIELDS).find((name) => name in body);
  if (misplaced) throw new InputError(`${misplaced} is part of a ${kind === 'start' ? 'resume' : 'start'}`);

  const { since, replay, seedLists = [], ...fields } = parseFields(fieldsSchema, body);
  if (since && replay) throw new InputError('Give since or replay, and not both');
  const earlier = since ?? replay;
  const others = [...Object.keys(seedListSchema.shape), ...Object.keys(fieldsSchema.shape), 'exports'];
  const options = Object.fromEntries(Object.entries(body).filter(([name]) => !others.includes(name)));
  return {
    ...fields,
    options: refuseHostHeader(parseOptions(options, { others })),
    seeds: parseSeeds({ seeds: body.seeds, forceSeeds: body.forceSeeds }),
    seedLists,
    exports: body.exports === undefined ? undefined : parseExports(body.exports),
    since: earlier ? { id: earlier, replay: replay ? true : undefined } : undefined,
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
        refuseHostHeader(seed.request);
        return seed;
      } catch (error) {
        throw new InputError(`${name}[${index}]: ${messageOf(error)}`);
      }
    });
  });
}

/** Where sites share an address, another Host would take the owner's secret headers to another site. */
function refuseHostHeader<T extends Pick<Options, 'headers'>>(given: T): T {
  if (Object.keys(given.headers ?? {}).some((name) => name.toLowerCase() === 'host')) {
    throw new InputError('A caller cannot set the Host header');
  }
  return given;
}
