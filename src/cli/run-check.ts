import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../model/errors.js';
import type { Options } from '../model/options.js';
import type { CrawlStatus } from '../model/status.js';
import { newFaults, readBaseline } from '../results/check/baseline.js';
import { checkCrawl } from '../results/check/check.js';
import type { CheckFormat, CheckResult, Fault } from '../results/check/faults.js';
import { CHECK_WRITERS } from '../results/check/formats.js';
import { type Chunks, writeTo } from '../results/destination.js';
import { counted, number } from '../results/figures.js';
import { unmetConditionsOf, warningsOf } from '../results/outcome.js';
import { hasStore } from '../storage/folder-layout.js';
import { EXIT, exitCodeOf } from './exit.js';
import { flagOf } from './flags.js';
import { Interruption } from './interrupt.js';
import { destinationOf, writeOutput } from './output.js';
import { noticeLines } from './summary.js';
import { withTarget } from './target.js';
import { printable } from './terminal.js';
import type { CrawlFlags } from './types.js';

export interface CheckFlags extends CrawlFlags {
  baseline?: string;
  format?: CheckFormat;
  to?: string;
  anchors: boolean;
}

const ENDINGS: Record<string, CheckFormat> = {
  '.txt': 'text',
  '.json': 'json',
  '.jsonl': 'json',
  '.csv': 'csv',
  '.xml': 'junit',
};

/** A crawl that is thrown away needs no body that holds no links. */
const TYPES_WITH_LINKS = ['text/html', 'text/css'];

export async function runCheck(targets: string[], flags: CheckFlags, options: Options): Promise<void> {
  const format = formatOf(flags);
  const known = flags.baseline === undefined ? [] : await readBaseline(flags.baseline);
  const stored = storedCrawlAmong(targets, flags);
  const isKept = [stored, flags.out, flags.api].some((name) => name !== undefined);
  const crawl = stored ?? (await crawlFirst(targets, flags, options, isKept));

  await withTarget(crawl, { ...flags, latest: stored === undefined }, ({ source, whereabouts }) =>
    writeOutput(async (signal) => {
      const status = await source.status();
      if (stored !== undefined) refuseOtherOptions(options, status);
      const result = await checkCrawl(source, { anchors: flags.anchors, whereabouts, signal });
      const faults = newFaults(result.faults, known, status);
      const failings = [...result.gaps, ...unmetConditionsOf(status)];
      // Before the output, whose reader may close the pipe early.
      process.exitCode = faults.length + failings.length > 0 ? EXIT.attention : EXIT.ok;
      const chunks = CHECK_WRITERS[format]({ faults, gaps: failings });
      await writeTo(destinationOf(flags.to), format === 'text' ? printableChunks(chunks) : chunks, signal);

      const notices = [...failings, ...warningsOf(status, whereabouts), ...result.notes];
      const lines = noticeLines(isKept ? notices : notices.map((notice) => ({ ...notice, command: undefined })));
      if (stored !== undefined) lines.unshift(`${whereabouts.where}, and was begun ${status.createdAt}.`);
      console.error(printable([...lines, conclusion(result, faults)].join('\n')));
    }),
  );
}

function formatOf({ json, format, to = '-' }: CheckFlags): CheckFormat {
  const chosen = json ? 'json' : (format ?? (extname(to) ? ENDINGS[extname(to).toLowerCase()] : 'text'));
  if (chosen) return chosen;
  throw new InputError(`End the name ${to} with one of ${Object.keys(ENDINGS).join(', ')}, or give --format`);
}

function storedCrawlAmong([target, ...others]: string[], flags: CheckFlags): string | undefined {
  if (target === undefined || others.length > 0) return undefined;
  const isPath = flags.api === undefined && (existsSync(target) || /^[./]/.test(target));
  if (!isPath && /[.:]/.test(target)) return undefined;
  if (isPath && existsSync(join(target, 'index.html')) && !hasStore(target)) {
    throw new InputError(`${target} holds no crawl. To check a folder of HTML, serve it and give its URL.`);
  }
  const { out, seeds, forceSeed, crawler, resume, retryFailed, overwrite, since, refresh, replay } = flags;
  if ([out, seeds, forceSeed, crawler, resume, retryFailed, overwrite, since, refresh, replay].some(Boolean)) {
    throw new InputError(
      `${target} names a stored crawl, which is checked as it is. To crawl first, give a whole URL.`,
    );
  }
  return target;
}

function refuseOtherOptions(given: Options, { options }: CrawlStatus): void {
  const other = Object.entries(given).find(
    ([name, value]) => !isDeepStrictEqual(value, options[name as keyof Options]),
  );
  if (other)
    throw new InputError(`The stored crawl was not made with this ${flagOf(other[0])}. Check its URL instead.`);
}

/** Returns the crawl's folder or id. */
async function crawlFirst(urls: string[], flags: CheckFlags, options: Options, isKept: boolean): Promise<string> {
  if (urls.length === 0 && ![flags.seeds, flags.crawler, flags.out, flags.since, flags.replay].some(Boolean)) {
    throw new InputError('Name a URL or a stored crawl, as in: ripplecrawl check https://example.com/');
  }
  const { crawlToEnd } = await import('./run-crawl.js');
  const defaults = isKept || flags.crawler ? {} : { types: TYPES_WITH_LINKS };
  const where = isKept ? flags : { ...flags, out: temporaryFolder() };
  const { status, out } = await crawlToEnd(urls, where, { ...defaults, ...options, checkAssets: true });
  if (exitCodeOf(status) === EXIT.interrupted) throw new Interruption('Interrupted, so nothing was checked.');
  return out;
}

function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'ripplecrawl-check-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

async function* printableChunks(chunks: Chunks): AsyncGenerator<string> {
  for await (const chunk of chunks) yield printable(String(chunk));
}

function conclusion({ checked, faultCount, gaps }: CheckResult, faults: Fault[]): string {
  const nouns = { page: 'page', asset: 'asset', anchor: 'anchor link', external: 'outside link' };
  const amounts = Object.entries(nouns).flatMap(([kind, noun]) => {
    const amount = checked[kind as keyof typeof nouns];
    return amount > 0 || kind === 'page' ? counted(amount, noun) : [];
  });
  const known = faultCount - faults.length;
  const found =
    known > 0
      ? `${counted(faults.length, 'new fault')}, ${number(known)} in the baseline`
      : counted(faults.length, 'fault');
  return `Checked ${amounts.join(', ')}: ${found}${gaps.length > 0 ? ', but not the whole site was checked' : ''}.`;
}
