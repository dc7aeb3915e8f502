import { writeTo } from '../destination.js';
import { type CrawlSource, throwIfDamaged } from '../source.js';
import { encode } from './encode.js';
import { toPlan } from './endings.js';
import { folderWriter } from './folder.js';
import type { ExportOptions } from './options.js';
import { type ExportTotals, Selection } from './selection.js';

/** Streams a crawl's results. If some of its files are damaged, it writes all the rest and then throws. */
export async function exportCrawl(source: CrawlSource, options: ExportOptions): Promise<ExportTotals> {
  const plan = toPlan(options);
  const { to, sync, onFault, signal } = options;
  const selection = new Selection(source, { ...plan, onFault, signal });
  if (plan.container !== 'folder' || typeof to !== 'string') {
    await writeTo(to, encode(selection, plan), signal);
  } else if (sync) {
    await (await import('./sync.js')).syncFolder(selection, plan, to);
  } else {
    const write = await folderWriter(to);
    for await (const file of (await import('./page-files.js')).pageFiles(selection, plan.format)) await write(file);
  }
  throwIfDamaged(selection.damaged);
  return selection.totals;
}
