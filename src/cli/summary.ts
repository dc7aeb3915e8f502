import type { Counts } from '../model/counts.js';
import type { CrawlStatus } from '../model/status.js';
import { byCount, counted, dollars, duration, number, size } from '../results/figures.js';
import { headlineOf, type Notice, noticesOf } from '../results/outcome.js';
import type { Whereabouts } from '../results/whereabouts.js';
import { LAST_LEVEL } from '../storage/tally.js';
import { printable, table } from './terminal.js';

const ADVICE: Record<string, string> = {
  'out-of-scope': 'lead out of the scope; widen it with --scope domain or --scope any',
  'too-deep': 'are past --max-depth',
  excluded: 'match --exclude or an excluding --rule',
  'not-included': 'match no --include or including --rule',
  nofollow: 'are marked nofollow by the page',
  'no-auto-links': 'are not followed, as automatic links are off and no handler enqueued them',
  dropped: "were dropped by the crawler's next hook",
  external: 'lead out of the scope, and were only checked',
  handler: "failed in the crawler's code",
  logout: 'would sign the crawl out',
  robots: 'are forbidden by robots.txt',
  'private-address': 'lead to non-public addresses; --allow-private permits those',
};

const listed = (counts: Counts): string =>
  byCount(counts)
    .flatMap(([name, n]) => (n > 0 ? `${number(n)} ${name}` : []))
    .join(', ');

function overview(status: CrawlStatus): string[] {
  const { bytes, durationMs, totalDurationMs, changes, items, estimatedCostUsd, message } = status;
  const { asset = 0, external = 0, ...reasons } = status.reasons;
  const { fetched, ...others } = { ...status.counts, skipped: status.counts.skipped - asset - external };
  const lastRun = totalDurationMs > durationMs ? ` (the last run ${duration(durationMs)})` : '';
  const amount = `${counted(fetched, 'page')}, ${size(bytes)}, in ${duration(totalDurationMs)}${lastRun}`;
  const facts = {
    'Since the earlier crawl': changes && listed(changes),
    Emitted: items > 0 && counted(items, 'item'),
    'Failed or skipped': listed(reasons),
    'Checked, and fine': listed({ asset, external }),
    'Links left out': listed(status.leftOut),
    'Estimated cost on AWS': estimatedCostUsd !== undefined && dollars(estimatedCostUsd),
  };
  return [
    `${headlineOf(status)}: ${[amount, listed(others)].filter(Boolean).join('; ')}.`,
    ...(message ? [`  ${message}`] : []),
    ...Object.entries(facts).flatMap(([name, fact]) => (fact ? `  ${name}: ${fact}` : [])),
  ];
}

export const noticeLines = (notices: Notice[]): string[] =>
  notices.flatMap(({ text, details = [], command }) => [
    text,
    ...details.concat(command ?? []).map((line) => `  ${line.replaceAll('\n', '\n    ')}`),
  ]);

function whyOnlyOnePage({ counts, leftOut, reasons, reason, state, shells, items, options }: CrawlStatus): string[] {
  if (state !== 'finished' || reason !== 'complete' || counts.fetched !== 1 || items > 0) return [];
  const { asset, ...links } = { ...leftOut, ...reasons };
  const causes = byCount(links).map(
    ([name, n]) => `  ${number(n)} of its links ${ADVICE[name] ?? `ended as ${name}`}.`,
  );
  const render = options.render || shells > 0 ? '' : ' If scripts add its links, try --render.';
  return causes.length > 0 ? ['Only one page, because:', ...causes] : [`Only one page: it links to no other.${render}`];
}

function hostTable({ hosts, hostCount }: CrawlStatus, most: number): string[] {
  const columns = ['requests', 'fetched', 'redirected', 'failed', 'skipped'] as const;
  const rows = hosts.slice(0, most).map((host) => [host.host, ...columns.map((column) => number(host[column] ?? 0))]);
  const more = hostCount > rows.length ? [`  and ${counted(hostCount - rows.length, 'more host')}`] : [];
  return rows.length > 0 ? [...table([['host', ...columns], ...rows]), ...more] : [];
}

/** Beside the commands that the notices name. */
function nextSteps(status: CrawlStatus, { where, target, resume }: Whereabouts): string[] {
  const { state, reason, counts, changes, items, options } = status;
  const steps = [
    changes && changes.added + changes.changed + changes.removed > 0 && `changes ${target} --diff`,
    items > 0 ? `export ${target} --data --to items.csv` : `export ${target} --to pages.jsonl`,
    `report ${target} --to report.html`,
    options.checkAssets && `check ${target}`,
    state === 'running' && `status ${target} --watch`,
    state === 'running' && `stop ${target}`,
    reason === 'complete' && counts.failed > 0 && !changes && `crawl ${resume} --retry-failed`,
  ];
  return [`${where}. Next:`, ...steps.flatMap((step) => (step ? `  ripplecrawl ${step}` : []))];
}

const paragraphs = (...sections: string[][]): string =>
  printable(sections.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n'));

/** What `crawl` prints at its end. */
export function summary(status: CrawlStatus, whereabouts: Whereabouts): string {
  return paragraphs(
    [...overview(status), ...whyOnlyOnePage(status)],
    noticeLines(noticesOf(status, whereabouts)),
    status.reason === 'ceiling' ? hostTable(status, 5) : [],
    nextSteps(status, whereabouts),
  );
}

/** What `status` prints. */
export function fullStatus(status: CrawlStatus, whereabouts: Whereabouts): string {
  const { seeds, seedCount, labels } = status;
  const levels = status.levels.map(({ depth, pages, durationMs }) => [
    depth === LAST_LEVEL ? `${depth}+` : String(depth),
    number(pages),
    duration(durationMs),
  ]);
  return paragraphs(
    [
      `Crawl of ${seeds[0]}${seedCount > 1 ? ` and ${counted(seedCount - 1, 'more seed')}` : ''}, begun ${status.createdAt}`,
      ...Object.entries(labels).map(([key, value]) => `  ${key}=${value}`),
      ...overview(status),
      ...whyOnlyOnePage(status),
    ],
    noticeLines(noticesOf(status, whereabouts)),
    levels.length > 0 ? table([['depth', 'pages', 'took'], ...levels]) : [],
    hostTable(status, 20),
    nextSteps(status, whereabouts),
  );
}
