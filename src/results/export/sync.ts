import { readFileSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digest, idOf } from '../../model/request.js';
import type { CrawlStatus } from '../../model/status.js';
import { VERSION } from '../../model/version.js';
import type { Entry } from '../source.js';
import { walk } from '../source.js';
import { hasContent } from './filters.js';
import { folderWriter } from './folder.js';
import type { ExportPlan } from './options.js';
import { isSameFile, nameOf, pageFiles } from './page-files.js';
import type { Selection } from './selection.js';
import { type SyncedFile, SyncJournal } from './sync-journal.js';

/** Writes the files that differ, and then deletes those that a sync wrote for pages that are known to be gone. */
export async function syncFolder(selection: Selection, plan: ExportPlan, folder: string): Promise<void> {
  const journal = new SyncJournal(folder);
  await journal.open();
  const namesById = await writeDiffering(selection, plan, folder, journal);
  const files = [...journal.files.values()];
  // The ending of a body's file follows its type, so a page whose type has changed leaves a file behind.
  const renamed = files.filter(({ id, name }) => namesById.get(id)?.includes(name) === false);
  const gone = new Set([...renamed, ...(await goneFiles(selection, files))]);
  for (const { name } of gone) {
    deleteFile(folder, name);
    journal.files.delete(name);
  }
  selection.totals.deleted = gone.size;
  await journal.save();
}

/** Returns the names that a page may have in the folder, by id, for each body that it has written or compared. */
async function writeDiffering(
  selection: Selection,
  { format, content, remove, links }: ExportPlan,
  folder: string,
  journal: SyncJournal,
): Promise<Map<string, string[]>> {
  const namesById = new Map<string, string[]>();
  const write = await folderWriter(folder, journal.home);
  const counts = { written: 0, unchanged: 0 };

  function describe(entry: Entry, name: string): SyncedFile {
    const { size, mtimeMs } = statSync(join(folder, name), { throwIfNoEntry: false }) ?? {};
    const { bodyHash, contentType } = entry.result ?? {};
    const stamp = digest(JSON.stringify([VERSION, content, remove, links, bodyHash, contentType, size, mtimeMs]));
    return { name, id: idOf(entry.request), seed: entry.request.seed, stamp };
  }
  /** A file whose stamp still holds needs no conversion. */
  function mayDiffer(entry: Entry): boolean {
    const now = describe(entry, nameOf(format, entry));
    if (journal.files.get(now.name)?.stamp !== now.stamp) return true;
    journal.files.set(now.name, now);
    counts.unchanged++;
    return false;
  }

  for await (const file of pageFiles(selection, format, mayDiffer)) {
    const { entry, name, bytes } = file;
    const path = join(folder, name);
    if (statSync(path, { throwIfNoEntry: false }) && isSameFile(format, readFileSync(path), bytes)) counts.unchanged++;
    else {
      journal.add({ name, id: idOf(entry.request), seed: entry.request.seed });
      await write(file);
      counts.written++;
    }
    if (journal.files.has(name)) journal.files.set(name, describe(entry, name));
    if (format === 'files') namesById.set(idOf(entry.request), [name, nameOf('markdown', entry)]);
  }
  Object.assign(selection.totals, counts);
  return namesById;
}

/**
 * A page is gone if its record says so. If a sync was missed, the crawl that said so has been replaced since, and the
 * page is just absent. That counts only in a recrawl from the same seed that has seen the whole site.
 */
async function goneFiles({ source }: Selection, files: SyncedFile[]): Promise<SyncedFile[]> {
  const status = await source.status();
  if (status.state !== 'finished') return [];
  const isGoneById = new Map<string, boolean>();
  const seeds = new Set<string>();
  let isWhole = status.reason === 'complete' && !hasLimit(status);
  for await (const { entries, damaged } of walk(source)) {
    if (damaged?.length) isWhole = false;
    for (const entry of entries) {
      const isGone = saysGone(entry, status);
      isGoneById.set(idOf(entry.request), isGone);
      if (entry.result?.state === 'fetched') seeds.add(entry.request.seed);
      if (!isGone && hidesLinks(entry)) isWhole = false;
    }
  }
  const absent = new Set(files.filter(({ id, seed }) => !isGoneById.has(id) && seed && seeds.has(seed)));
  // A crawl with no earlier one never made sure that these pages are gone. Without their seed, the files are safe from
  // the recrawls that will build on it, too.
  if (status.since === undefined) for (const file of absent) file.seed = undefined;
  return files.filter((file) => isGoneById.get(file.id) ?? (isWhole && status.since !== undefined && absent.has(file)));
}

const hasLimit = ({ options, leftOut }: CrawlStatus): boolean =>
  options.maxPagesPerHost !== undefined || Boolean(leftOut['too-deep']);

/** A redirect counts only in a recrawl, which has made sure that it does not lead to a login page. */
function saysGone({ result }: Entry, { since }: CrawlStatus): boolean {
  if (!result || result.change === 'unknown') return false;
  if (result.change === 'removed' || result.status === 404 || result.status === 410) return true;
  return since !== undefined && (result.state === 'redirected' || result.reason === 'robots');
}

/** A page that failed, and has no earlier copy, may be the only one that links to others. */
const hidesLinks = (entry: Entry): boolean =>
  !entry.request.role && entry.result?.state === 'failed' && !hasContent(entry);

/** Also takes away the folders that it leaves empty. */
function deleteFile(folder: string, name: string): void {
  rmSync(join(folder, name), { force: true });
  try {
    for (let parent = dirname(name); parent !== '.'; parent = dirname(parent)) rmdirSync(join(folder, parent));
  } catch {
    // It holds other files.
  }
}
