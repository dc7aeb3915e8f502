import { randomUUID } from 'node:crypto';
import { ConflictError } from '../model/errors.js';
import { quote } from '../model/request.js';
import type { ExportProgress } from '../results/export/parts.js';
import type { Key, Ports } from '../storage/ports.js';
import type { CrawlRow } from '../storage/rows.js';
import { update } from '../storage/table.js';
import type { Backend, Exporter } from './backend.js';
import type { ExportStatus, NamedExport } from './exports.js';
import { API_LIMITS } from './limits.js';
import { Refusal } from './problem.js';

// Each export that a server writes has a row that says how far it has come. `ExportWriter` does the writing.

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
