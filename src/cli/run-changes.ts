import { type ChangesOptions, changesOf, type PageChange } from '../results/changes.js';
import { writeTo } from '../results/destination.js';
import { joined, toJsonLine } from '../results/export/json-lines.js';
import { tellFault, writeOutput } from './output.js';
import { type TargetFlags, withTarget } from './target.js';
import { printable } from './terminal.js';

export type ChangesFlags = TargetFlags & ChangesOptions & { json?: boolean };

export async function runChanges(crawl: string, { api, json, ...options }: ChangesFlags): Promise<void> {
  await withTarget(crawl, { api }, async ({ source }) => {
    if ((await source.status()).since === undefined) {
      console.error('This crawl has no earlier one, so all its pages count as added.');
    }
    let count = 0;
    async function* lines(): AsyncGenerator<string> {
      for await (const page of changesOf(source, options)) {
        count++;
        if (page.fault) tellFault(page.url, page.fault);
        yield json ? `${toJsonLine({ ...page, title: undefined })}\n` : textOf(page);
      }
    }
    await writeOutput((signal) => writeTo(process.stdout, joined(lines()), signal));
    if (count === 0 && !json) console.error('Found no changes.');
  });
}

function textOf({ url, change, diff = '', fields = [] }: PageChange): string {
  const shown = (value: unknown): string => (value === undefined ? '(none)' : JSON.stringify(value));
  const details =
    fields.map(({ path, before, after }) => `  ${path}: ${shown(before)} -> ${shown(after)}\n`).join('') + diff;
  // A tab belongs to the code in a diff.
  return `${change.padEnd(7)}  ${url}\n${details && `${details}\n`}`.split('\t').map(printable).join('\t');
}
