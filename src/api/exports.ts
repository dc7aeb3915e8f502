import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { ConflictError, InputError, messageOf } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { quote, toJson } from '../model/request.js';
import { type ExportRequest, exportSchema, parseExport } from '../results/export/options.js';
import type { ExportProgress } from '../results/export/parts.js';
import type { Key, Ports } from '../storage/ports.js';
import type { CrawlRow } from '../storage/rows.js';
import { update } from '../storage/table.js';
import type { Backend, Exporter } from './backend.js';
import { API_LIMITS } from './limits.js';
import { Refusal } from './problem.js';

// The exports that a server writes by itself, each with a row that says how far it has come. `ExportWriter` writes them.

const NAME = /^[a-z\d][\w-]{0,63}$/i;

export const namedExportSchema = exportSchema.extend({
  name: z.string().regex(NAME).describe('Of its folder. The default is the format.').optional(),
});

export type NamedExport = ExportRequest & { name: string };

export const exportStatusSchema = z.object({
  name: z.string(),
  state: z.enum(['writing', 'written', 'failed']),
  message: z.string().describe('Why it failed').optional(),
  location: z.string().describe('The URL of the folder that holds its files: s3:// on a stack, and file:// on serve'),
  parts: z.int(),
  written: z.int().describe('Rows or pages'),
  unconverted: z.int().describe('Pages whose content could not be converted'),
});

export type ExportStatus = z.infer<typeof exportStatusSchema>;

export interface ExportRow extends Pick<ExportStatus, 'state' | 'message'> {
  request: NamedExport;
  /** Names the execution that writes it, which no other may. */
  job: string;
  updatedAt: number;
  progress?: ExportProgress;
}

type ExportPorts = Pick<Ports, 'table' | 'clock'>;

const EXPORTS = 'exports';
/** Longer than a step of the state machine can take with all its retries. */
const STALLED_AFTER_MS = 90 * 60_000;

export const exportKey = (crawl: string, name: string): Key => ({ pk: EXPORTS, sk: `${crawl}#${name}` });

export function parseNamedExport(input: unknown): NamedExport {
  if (typeof input !== 'object' || input === null || Array.isArray(input)) {
    throw new InputError('An export is an object, such as {"format": "jsonl"}');
  }
  const { name: given, ...request } = JSON.parse(toJson(input, 'An export', LIMITS.optionBytes));
  const { format } = parseExport(request);
  const name = given ?? format;
  if (typeof name === 'string' && NAME.test(name)) return { ...request, name };
  throw new InputError("An export's name has up to 64 letters, digits, hyphens and underscores");
}

/** The `exports` of a start, a resume or a schedule. */
export function parseExports(list: unknown): NamedExport[] {
  if (!Array.isArray(list) || list.length > API_LIMITS.exportsPerRun) {
    throw new InputError(`exports must be a list of up to ${API_LIMITS.exportsPerRun} exports`);
  }
  toJson(list, 'The list of exports', LIMITS.optionBytes);
  const exports = list.map((input, index) => {
    try {
      return parseNamedExport(input);
    } catch (error) {
      throw new InputError(`exports[${index}]: ${messageOf(error)}`);
    }
  });
  const twice = exports.find(({ name }, index) => exports.findIndex((other) => other.name === name) < index);
  if (twice) throw new InputError(`Two exports are named ${quote(twice.name)}. Give one of them another name.`);
  return exports;
}

export function exporterOf({ exporter }: Backend): Exporter {
  if (exporter) return exporter;
  throw new Refusal(400, 'This server writes no exports. Download one, or run: ripplecrawl export');
}

function unlessStalled(row: ExportRow, now: number): ExportRow {
  const isStalled = row.state === 'writing' && now - row.updatedAt > STALLED_AFTER_MS;
  return isStalled ? { ...row, state: 'failed', message: 'Nothing is writing it any more' } : row;
}

export async function readExports({ table, clock }: ExportPorts, crawl: string): Promise<ExportRow[]> {
  const rows = await table.query<ExportRow>({ pk: EXPORTS, prefix: exportKey(crawl, '').sk, limit: 1000 });
  return rows.map(({ value }) => unlessStalled(value, clock.now()));
}

export const isWriting = ({ state }: ExportRow): boolean => state === 'writing';

export function exportStatusOf(
  { request: { name }, state, message, progress }: ExportRow,
  folder: string,
): ExportStatus {
  const { parts = 0, written = 0, unconverted = 0 } = progress ?? {};
  return { name, state, message, location: `${folder}${name}/`, parts, written, unconverted };
}

/** Gives an export to a job, in place of an earlier one of that name. Returns the row, whoever's it is. */
export function claimExport(
  { table, clock }: ExportPorts,
  crawl: string,
  request: NamedExport,
  job: string,
): Promise<ExportRow | undefined> {
  return update<ExportRow>(table, exportKey(crawl, request.name), (old) =>
    old && (old.job === job || isWriting(unlessStalled(old, clock.now())))
      ? undefined
      : { request, job, state: 'writing', updatedAt: clock.now() },
  );
}

/** Changes an export that the job is still writing. */
export async function updateExport(
  { table, clock }: ExportPorts,
  crawl: string,
  { request, job }: ExportRow,
  change: Partial<ExportRow>,
): Promise<void> {
  await update<ExportRow>(table, exportKey(crawl, request.name), (old) =>
    old?.job === job && isWriting(old) ? { ...old, ...change, updatedAt: clock.now() } : undefined,
  );
}

export async function startExport(backend: Backend, crawl: CrawlRow, request: NamedExport): Promise<ExportStatus> {
  const exporter = exporterOf(backend);
  if (!crawl.ended) throw new ConflictError('The crawl is running. Wait for its end, or stop it.');
  const others = (await readExports(backend, crawl.id)).filter((row) => row.request.name !== request.name);
  if (others.length >= API_LIMITS.exportsPerCrawl) {
    throw new ConflictError(`A crawl keeps up to ${API_LIMITS.exportsPerCrawl} exports. Use one of their names again.`);
  }
  const job = randomUUID();
  const row = await claimExport(backend, crawl.id, request, job);
  if (row?.job !== job) throw new ConflictError(`The export ${quote(request.name)} is being written`);
  await exporter.launch(crawl.id, job).catch(async (error: unknown) => {
    await updateExport(backend, crawl.id, row, { state: 'failed', message: 'It could not be started' });
    throw error;
  });
  return exportStatusOf(row, exporter.locationOf(crawl.id));
}
