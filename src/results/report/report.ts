import { reportHtml } from '#console/html.js';
import { DamagedCrawlError } from '../../model/errors.js';
import type { CrawlStatus } from '../../model/status.js';
import { changesOf, type PageChange, withDiff } from '../changes.js';
import { type Destination, writeTo } from '../destination.js';
import type { CrawlSource, Entry } from '../source.js';
import { SOMEWHERE, type Whereabouts } from '../whereabouts.js';
import { type Findings, findingsOf } from './findings.js';
import { IntactPart } from './intact-part.js';
import { type ListedPage, REPORT_LIMITS, type Sample, shortTitle, toListed } from './listing.js';

/** All that a report shows. src/console/report turns it into a page. */
export interface Report {
  status: CrawlStatus;
  whereabouts: Whereabouts;
  findings: Findings;
  changes: PageChange[];
  pages: Sample<ListedPage>;
}

export interface ReportOptions {
  /** How the commands that the report suggests name the crawl. */
  whereabouts?: Whereabouts;
  signal?: AbortSignal;
}

/** One self-contained HTML file. Of a damaged crawl it shows what is left, and then rejects, naming the files. */
export async function writeReport(source: CrawlSource, to: Destination, options: ReportOptions = {}): Promise<void> {
  let damaged: string[] = [];
  async function* text(): AsyncGenerator<string> {
    const report = await reportOf(source, options);
    damaged = report.findings.damaged;
    yield* reportHtml(report);
  }
  await writeTo(to, text(), options.signal);
  if (damaged.length > 0) throw new DamagedCrawlError(damaged);
}

export async function reportOf(source: CrawlSource, options: ReportOptions): Promise<Report> {
  const { whereabouts = SOMEWHERE, signal } = options;
  const status = await source.status();
  const pages: Report['pages'] = { first: [], count: 0 };
  function onBatch(entries: Entry[]): void {
    for (const entry of entries) if (pages.count++ < REPORT_LIMITS.pages) pages.first.push(toListed(entry));
  }
  const findings = await findingsOf(source, status, { whereabouts, signal, onBatch });
  const changes = status.changes ? await firstChanges(new IntactPart(source), signal) : [];
  return { status, whereabouts, findings, changes, pages };
}

async function firstChanges(source: CrawlSource, signal?: AbortSignal): Promise<PageChange[]> {
  const changes: PageChange[] = [];
  let diffs = 0;
  for await (const change of changesOf(source)) {
    signal?.throwIfAborted();
    const entry =
      change.change === 'changed' && diffs++ < REPORT_LIMITS.diffs && (await source.find(change.key ?? change.url));
    const { diff, ...rest } = entry ? await withDiff(source, entry) : change;
    changes.push({ ...rest, title: shortTitle(change.title), diff: diff && firstLines(diff) });
    if (changes.length === REPORT_LIMITS.changes) break;
  }
  return changes;
}

function firstLines(diff: string): string {
  if (diff.length <= REPORT_LIMITS.diffLength) return diff;
  const kept = diff.slice(0, diff.lastIndexOf('\n', REPORT_LIMITS.diffLength));
  return `${kept}\n@@ The rest is left out. ripplecrawl changes --diff shows it. @@`;
}
