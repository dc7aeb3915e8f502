import type { CrawlStatus } from '../../model/status.js';
import { Checker } from '../check/check.js';
import type { Fault, RedirectChain } from '../check/faults.js';
import type { Notice } from '../outcome.js';
import { batchesOf, type CrawlSource, type Entry, type WalkOptions } from '../source.js';
import type { Whereabouts } from '../whereabouts.js';
import { Auditor, type AuditResult } from './audit.js';
import { REPORT_LIMITS, type Sample, sampleOf } from './listing.js';

// What the report and the console say beyond the status. Each of these takes a walk through the crawl.

interface OfIntactFiles {
  /** Files of the crawl that cannot be read. What they held is left out. */
  damaged: string[];
}

export interface LinkFindings extends OfIntactFiles {
  /** Those that most pages link to come first. */
  faults: Sample<Fault>;
  /** Faulty ones come first, and then long ones. */
  chains: Sample<RedirectChain>;
  /** What keeps the faults from being all that there are. */
  unchecked: Notice[];
}

/** By the name under which the console asks for each. */
export interface Findings {
  links: LinkFindings;
  audit: AuditResult & OfIntactFiles;
}

export interface FindingsOptions extends Pick<WalkOptions, 'signal' | 'onRead'> {
  whereabouts?: Whereabouts;
  /** Sees every record, so that the caller needs no walk of its own. Without it the walk is quicker. */
  onBatch?(entries: Entry[]): void;
}

export async function linkFindingsOf(
  source: CrawlSource,
  status: CrawlStatus,
  options: FindingsOptions,
): Promise<LinkFindings> {
  const { whereabouts, signal, onRead, onBatch } = options;
  const limits = { maxFaults: REPORT_LIMITS.faults, maxReferrers: REPORT_LIMITS.examples };
  const checker = new Checker(source, status, { anchors: false, ...limits, whereabouts, signal });
  const wanted = onBatch ? undefined : (entry: Entry): boolean => checker.isOfNote(entry);
  for await (const entries of batchesOf(source, { wanted, damaged: checker.damaged, signal, onRead })) {
    await checker.add(entries);
    onBatch?.(entries);
  }
  const { faults, faultCount, redirects, gaps, notes } = await checker.result();
  const isFaulty = ({ end }: RedirectChain): number => Number(end === 'broken' || end === 'loop');
  return {
    faults: { first: faults.sort((a, b) => b.pageCount - a.pageCount), count: faultCount },
    chains: sampleOf(redirects.sort((a, b) => isFaulty(b) - isFaulty(a) || b.hops.length - a.hops.length)),
    unchecked: [...gaps, ...notes],
    damaged: [...checker.damaged],
  };
}

export async function auditOf(source: CrawlSource, options: WalkOptions): Promise<Findings['audit']> {
  const auditor = new Auditor();
  const damaged = new Set<string>();
  for await (const entries of batchesOf(source, { ...options, damaged })) auditor.add(entries);
  return { ...auditor.result(), damaged: [...damaged] };
}
