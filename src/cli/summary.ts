import type { Counts } from '../model/counts.js';
import type { CrawlStatus } from '../model/status.js';
import { byCount, counted, dollars, duration, number, outcomeOf, size } from '../results/figures.js';
import { LAST_LEVEL } from '../storage/tally.js';
import { printable, shellWord, table } from './terminal.js';

/** How to name a crawl in the commands that the summary suggests. */
export interface Whereabouts {
  /** Such as `The crawl is in docs.example`. */
  where: string;
  /** The arguments that name it to `export`, and those that resume it. */
  target: string;
  resume: string;
}

export function inFolder(path: string): Whereabouts {
  const word = shellWord(path.startsWith('-') ? `./${path}` : path);
  return { where: `The crawl is in ${path}`, target: word, resume: `--out ${word} --resume` };
}

const ADVICE: Record<string, string> = {
  'out-of-scope': 'lead out of the scope; widen it with --scope domain or --scope any',
  'too-deep': 'are past --max-depth',
  excluded: 'match --exclude or an excluding --rule',
  'not-included': 'match no --include or including --rule',
  nofollow: 'are marked nofollow by the page',
  'no-auto-links': 'are not followed, as automatic links are off and no handler enqueued them',
  dropped: "were dropped by the crawler's next hook",
  robots: 'are forbidden by robots.txt',
  'private-address': 'lead to non-public addresses; --allow-private permits those',
};

const listed = (counts: Counts): string =>
  byCount(counts)
    .map(([name, n]) => `${number(n)} ${name}`)
    .join(', ');

function overview(status: CrawlStatus): string[] {
  const { fetched, ...others } = status.counts;
  const rest = listed(Object.fromEntries(Object.entries(others).filter(([, n]) => n > 0)));
  const lines = [
    `${outcomeOf(status)}: ${counted(fetched, 'page')}, ${size(status.bytes)}, in ${duration(status.durationMs)}${rest && `; ${rest}`}.`,
  ];
  if (status.estimatedCostUsd !== undefined) lines.push(`  Estimated cost on AWS: ${dollars(status.estimatedCostUsd)}`);
  if (status.message) lines.push(`  ${status.message}`);
  if (listed(status.reasons)) lines.push(`  Failed or skipped: ${listed(status.reasons)}`);
  if (listed(status.leftOut)) lines.push(`  Links left out: ${listed(status.leftOut)}`);
  for (const { seed, why } of status.barrenSeeds) lines.push(`  No page from ${seed}: ${why}`);
  return lines;
}

function whyOnlyOnePage({ counts, leftOut, reasons, reason, state, options }: CrawlStatus): string[] {
  if (state !== 'finished' || reason !== 'complete' || counts.fetched !== 1) return [];
  const causes = byCount({ ...leftOut, ...reasons }).map(
    ([name, n]) => `  ${number(n)} of its links ${ADVICE[name] ?? `ended as ${name}`}.`,
  );
  const render = options.render ? '' : ' If scripts add its links, try --render.';
  return causes.length > 0 ? ['Only one page, because:', ...causes] : [`Only one page: it links to no other.${render}`];
}

function hostTable({ hosts, hostCount }: CrawlStatus, most: number): string[] {
  const columns = ['requests', 'fetched', 'redirected', 'failed', 'skipped'] as const;
  const rows = hosts.slice(0, most).map((host) => [host.host, ...columns.map((column) => number(host[column] ?? 0))]);
  const more = hostCount > rows.length ? [`  and ${counted(hostCount - rows.length, 'more host')}`] : [];
  return rows.length > 0 ? [...table([['host', ...columns], ...rows]), ...more] : [];
}

function nextSteps({ state, reason, counts }: CrawlStatus, { where, target, resume }: Whereabouts): string[] {
  const steps = [`export ${target} > pages.jsonl`, `report ${target} --to report.html`];
  if (state === 'running') steps.push(`stop ${target}`);
  else if (state !== 'finished') steps.unshift(`crawl ${resume}`);
  else if (reason === 'max-pages') steps.push(`crawl ${resume} --max-pages ${counts.fetched * 2}`);
  else if (counts.failed > 0) steps.push(`crawl ${resume} --retry-failed`);
  return [`${where}. Next:`, ...steps.map((step) => `  ripplecrawl ${step}`)];
}

/** What `crawl` prints at its end. */
export function summary(status: CrawlStatus, whereabouts: Whereabouts): string {
  const largest =
    status.reason === 'ceiling' ? ['Its largest hosts, in case one is a trap:', ...hostTable(status, 5)] : [];
  return printable(
    [...overview(status), ...whyOnlyOnePage(status), ...largest, ...nextSteps(status, whereabouts)].join('\n'),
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
  const sections = [
    [
      `Crawl of ${seeds[0]}${seedCount > 1 ? ` and ${counted(seedCount - 1, 'more seed')}` : ''}, begun ${status.createdAt}`,
      ...Object.entries(labels).map(([key, value]) => `  ${key}=${value}`),
      ...overview(status),
      ...whyOnlyOnePage(status),
    ],
    levels.length > 0 ? table([['depth', 'pages', 'took'], ...levels]) : [],
    hostTable(status, 20),
    nextSteps(status, whereabouts),
  ];
  return printable(
    sections
      .filter((lines) => lines.length > 0)
      .map((lines) => lines.join('\n'))
      .join('\n\n'),
  );
}
