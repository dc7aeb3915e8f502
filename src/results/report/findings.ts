import type { CrawlStatus } from '../../model/status.js';
import { Checker } from '../check/check.js';
import type { Fault, RedirectChain } from '../check/faults.js';
import type { Notice } from '../outcome.js';
import { batchesOf, type CrawlSource, type Entry } from '../source.js';
import type { Whereabouts } from '../whereabouts.js';
import { Auditor, type AuditResult } from './audit.js';
import { IntactPart } from './intact-part.js';
import { REPORT_LIMITS, type Sample, sampleOf } from './listing.js';

/** What the report and the console say beyond the status. It takes a walk through every record. */
export interface Findings extends AuditResult {
  /** Those that most pages link to come first. */
  faults: Sample<Fault>;
  /** Faulty ones come first, and then long ones. */
  chains: Sample<RedirectChain>;
  /** What keeps the faults from being all that there are. */
  unchecked: Notice[];
  /** Files of the crawl that cannot be read. Their records are left out. */
  damaged: string[];
}

export interface FindingsOptions {
  whereabouts?: Whereabouts;
  signal?: AbortSignal;
  /** Sees every batch, so that the caller needs no walk of its own. */
  onBatch?(entries: Entry[]): void;
}

export async function findingsOf(
  stored: CrawlSource,
  status: CrawlStatus,
  options: FindingsOptions,
): Promise<Findings> {
  const { whereabouts, signal, onBatch } = options;
  const source = new IntactPart(stored);
  const limits = { maxFaults: REPORT_LIMITS.faults, maxReferrers: REPORT_LIMITS.examples };
  const checker = new Checker(source, status, { anchors: false, ...limits, whereabouts, signal });
  const auditor = new Auditor();
  for await (const entries of batchesOf(source)) {
    await checker.add(entries);
    for (const entry of entries) auditor.add(entry);
    onBatch?.(entries);
  }
  const { faults, faultCount, redirects, gaps, notes } = await checker.result();
  const isFaulty = ({ end }: RedirectChain): number => Number(end === 'broken' || end === 'loop');
  return {
    faults: { first: faults.sort((a, b) => b.pageCount - a.pageCount), count: faultCount },
    chains: sampleOf(redirects.sort((a, b) => isFaulty(b) - isFaulty(a) || b.hops.length - a.hops.length)),
    unchecked: [...gaps, ...notes],
    damaged: [...source.damaged],
    ...auditor.result(),
  };
}
