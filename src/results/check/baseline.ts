import { readFile } from 'node:fs/promises';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { InputError, messageOf } from '../../model/errors.js';
import type { CrawlStatus } from '../../model/status.js';
import type { Fault } from './faults.js';

/** A fault that is known already. */
export type KnownFault = Pick<Fault, 'url'> & Partial<Pick<Fault, 'kind'>>;

/** Reads the lines that `check --json` printed, or one JSON list of them. */
export async function readBaseline(file: string): Promise<KnownFault[]> {
  let place = file;
  try {
    const text = legacyHookDecode(await readFile(file), 'utf-8');
    if (text.trimStart().startsWith('[')) return JSON.parse(text).map(toKnownFault);
    return text.split(/\r\n?|\n/).flatMap((line, index) => {
      place = `${file}, line ${index + 1}`;
      return /^\s*(?:#|\/\/|$)/.test(line) ? [] : toKnownFault(JSON.parse(line));
    });
  } catch (error) {
    const cause = error instanceof SyntaxError ? 'it is not JSON as check --json prints it' : messageOf(error);
    throw new InputError(`Cannot read the baseline ${place}: ${cause}`);
  }
}

function toKnownFault(value: Partial<Fault> | null): KnownFault {
  const url = URL.parse(value?.url ?? '');
  if (!url) throw new Error('each fault needs a whole "url"');
  return { url: url.href, kind: value?.kind };
}

/**
 * Leaves out the faults whose URL is known. A preview or a test server has another address each time, so a known fault
 * of the site itself, on a host that this crawl does not have, is taken to mean the same path at the first seed.
 */
export function newFaults(faults: Fault[], known: KnownFault[], { seeds, hosts }: CrawlStatus): Fault[] {
  const crawled = new Set(hosts.map(({ host }) => host));
  const home = URL.parse(seeds[0] ?? '')?.origin;
  const urls = new Set<string>();
  for (const { url, kind } of known) {
    const { host, origin } = new URL(url);
    urls.add(url);
    if (kind !== 'external' && !crawled.has(host)) urls.add(home + url.slice(origin.length));
  }
  return faults.filter(({ url }) => !urls.has(url));
}
