// An export in parts, for a caller that has no disk and only minutes at a time.
import { buffer } from 'node:stream/consumers';
import pMap from 'p-map';
import type { CrawlSource } from '../source.js';
import { isFolder } from './choices.js';
import { fixedColumns, hasOpenColumns, surveyed, type TypedColumn } from './columns.js';
import { encode } from './encode.js';
import { fileOf } from './endings.js';
import { type ExportOptions, type ExportPlan, type ExportRequest, parseExport } from './options.js';
import { pageFiles } from './page-files.js';
import { rowsOf } from './rows.js';
import { type ExportTotals, type Position, Selection } from './selection.js';

export interface Sink {
  /** Replaces whatever has the name, which is a relative path with forward slashes. */
  write(name: string, bytes: Buffer, contentType: string): Promise<void>;
}

/** How far an export has come. It is JSON. */
export interface ExportProgress extends Pick<ExportTotals, 'written' | 'cutCells' | 'unconverted'> {
  done: boolean;
  parts: number;
  /** The crawl's files that could not be read. */
  damaged: string[];
  /** Where the next call goes on. */
  next?: Position;
  /** Where rows bring their own columns, a first walk gathers those, so that all parts have the same. */
  survey?: { columns: TypedColumn[]; done: boolean };
}

export interface PartOptions extends Pick<ExportOptions, 'onFault'> {
  /** What the call before returned. */
  progress?: ExportProgress;
  /** Is asked after each page. */
  isTimeUp?(): boolean;
  /** About how much of the crawl goes into a part. @default 64 MB */
  partBytes?: number;
}

const START: ExportProgress = { done: false, parts: 0, written: 0, cutCells: 0, unconverted: 0, damaged: [] };
const WRITES_AT_ONCE = 8;

/**
 * Writes the next part of an export of a crawl that has ended, and always gets further. A call that is repeated with
 * the same progress writes the same name, so save the progress after each call.
 */
export async function exportPart(
  source: CrawlSource,
  request: ExportRequest,
  sink: Sink,
  { progress = START, isTimeUp = () => false, partBytes = 64e6, onFault }: PartOptions = {},
): Promise<ExportProgress> {
  if (progress.done) return progress;
  const plan = parseExport(request);
  const bounds = { from: progress.next ?? { index: 0 }, mostBytes: partBytes, isTimeUp };
  if (hasOpenColumns(plan) && !progress.survey?.done) {
    return survey(new Selection(source, plan, bounds), plan, progress);
  }
  const selection = new Selection(source, { ...plan, onFault }, bounds);
  const wroteAny = await writePart(selection, plan, sink, progress);
  const { totals, next, damaged } = selection;
  return {
    ...progress,
    done: next === undefined,
    next,
    parts: progress.parts + Number(wroteAny),
    written: progress.written + totals.written,
    cutCells: progress.cutCells + totals.cutCells,
    unconverted: progress.unconverted + totals.unconverted,
    damaged: [...new Set([...progress.damaged, ...damaged])],
  };
}

async function survey(selection: Selection, plan: ExportPlan, progress: ExportProgress): Promise<ExportProgress> {
  const columns = new Map(progress.survey?.columns ?? fixedColumns(plan));
  for await (const _ of surveyed(rowsOf(selection, plan), columns));
  return { ...progress, next: selection.next, survey: { columns: [...columns], done: !selection.next } };
}

/** A part with no rows is written only if the export would otherwise have none. */
async function writePart(
  selection: Selection,
  plan: ExportPlan,
  sink: Sink,
  { parts, survey }: ExportProgress,
): Promise<boolean> {
  const { format } = plan;
  if (isFolder(format)) {
    await pMap(pageFiles(selection, format), ({ name, bytes, contentType }) => sink.write(name, bytes, contentType), {
      concurrency: WRITES_AT_ONCE,
    });
    return selection.totals.written > 0;
  }
  const bytes = await buffer(encode(selection, plan, survey?.columns));
  if (selection.totals.written === 0 && (parts > 0 || selection.next)) return false;
  const number = String(parts).padStart(5, '0');
  const stem = !format.startsWith('llms') ? `part-${number}` : parts === 0 ? format : `${format}-${number}`;
  const { name, contentType } = fileOf(plan, stem);
  await sink.write(name, bytes, contentType);
  return true;
}
