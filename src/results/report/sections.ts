import { html } from 'hono/html';
import type { Counts } from '../../model/counts.js';
import type { CrawlStatus } from '../../model/status.js';
import { byCount, counted, dollars, duration, number, outcomeOf, size } from '../figures.js';
import { type Findings, REPORT_LIMITS, type Sample } from './findings.js';
import { bars, type Cell, columns, link, type Markup, section, table } from './parts.js';

const MOST_BARS = 12;
const MOST_COLUMNS = 60;
const MOST_GROUPS = 500;

export function overview(status: CrawlStatus, { brokenCount }: Findings): Markup {
  const { counts, seeds, seedCount, estimatedCostUsd } = status;
  const tiles = [
    ['pages fetched', number(counts.fetched)],
    ['broken links', number(brokenCount), brokenCount > 0 ? 'bad' : ''],
    ['redirects', number(counts.redirected)],
    ['skipped', number(counts.skipped)],
    ['pending', number(counts.pending)],
    ['downloaded', size(status.bytes)],
    ...(estimatedCostUsd === undefined ? [] : [['estimated cost', dollars(estimatedCostUsd)]]),
  ];
  const notes = [
    `${outcomeOf(status)} after ${duration(status.durationMs)}`,
    `begun ${status.createdAt.slice(0, 16).replace('T', ' ')} UTC`,
    ...Object.entries(status.labels).map((pair) => pair.join('=')),
    ...(status.message ? [status.message] : []),
  ];
  return html`<header class="wide"><h1>${seeds[0]}${seedCount > 1 && ` and ${counted(seedCount - 1, 'more seed')}`}</h1>
<p class="quiet">${notes.join(' · ')}</p>
<div class="tiles">${tiles.map(([label, value, tone]) => html`<p class="${tone}"><b>${value}</b>${label}</p>`)}</div></header>`;
}

export function charts(status: CrawlStatus, findings: Findings): Markup[] {
  const codes = Object.entries(findings.statuses).map(([code, n]): [string, number, string] => [
    code,
    n,
    Number(code) >= 400 ? 'bad' : '',
  ]);
  const skips = html`${bars(byCount(status.reasons))}<h2>Links left out</h2>${bars(byCount(status.leftOut))}`;
  return [
    section('Pages by depth', byDepth(findings.depths), false),
    section('Pages over time', overTime(findings.timeline), false),
    section('Status codes', bars(codes), false),
    section('Failed or skipped, by reason', skips, false),
  ];
}

function byDepth(depths: Counts): Markup {
  const levels = Object.entries(depths);
  if (levels.length <= MOST_BARS) return bars(levels);
  const { step, sums } = binned(levels.map(([depth, pages]) => [Number(depth), pages]));
  const labelled = sums.map(([depth, pages]): [string, number] => [`depth ${depth}`, pages]);
  return columns(labelled, `Pages in each ${step === 1 ? 'level' : `${step} levels`}`);
}

function overTime({ pages, stepMs }: Findings['timeline']): Markup {
  const { step, sums } = binned([...pages], stepMs);
  const clock = (time: number): string => new Date(time).toISOString().slice(5, 19).replace('T', ' ');
  const labelled = sums.map(([time, count]): [string, number] => [clock(time), count]);
  return columns(labelled, `Pages in each ${duration(step)}`);
}

/** Sums values into even steps, each a multiple of `unit`. */
function binned(points: [at: number, value: number][], unit = 1): { step: number; sums: [number, number][] } {
  if (points.length === 0) return { step: unit, sums: [] };
  const [[first = 0] = [], [last = 0] = []] = [points.sort(([a], [b]) => a - b)[0], points.at(-1)];
  const step = unit * Math.ceil((last - first + 1) / unit / MOST_COLUMNS);
  const totals: number[] = Array(Math.floor((last - first) / step) + 1).fill(0);
  for (const [at, value] of points) {
    const bin = Math.floor((at - first) / step);
    totals[bin] = (totals[bin] ?? 0) + value;
  }
  return { step, sums: totals.map((total, bin) => [first + bin * step, total]) };
}

function listed({ count, urls }: Sample): Markup {
  const more = count > urls.length && html`<div class="quiet">and ${number(count - urls.length)} more</div>`;
  const [first, ...rest] = urls.map((url) => html`<div>${link(url)}</div>`);
  if (rest.length < 3) return html`${first}${rest}`;
  return html`${first}<details><summary>${number(count - 1)} more</summary>${rest}${more}</details>`;
}

const ofAll = (shown: number, all: number): string =>
  shown < all ? `the first ${number(shown)} of ${number(all)}` : number(all);

export function problems(status: CrawlStatus, findings: Findings): Markup[] {
  const broken = [...findings.broken.values()]
    .sort((a, b) => b.from.count - a.from.count)
    .map(({ record, from }): Cell[] => [
      link(record.url),
      record.message ?? '',
      from.count > 0 ? listed(from) : record.parent ? link(record.parent) : 'It is a seed',
    ]);
  const outside = status.options.checkExternal ? '' : ' Links to other sites were not checked; --check-external does.';
  const chains = findings.redirectChains.sort((a, b) => b.length - a.length);
  const hops = chains
    .slice(0, MOST_GROUPS)
    .map((chain): Cell[] => [chain.map((url, i) => html`<div>${i > 0 && '→ '}${link(url)}</div>`), chain.length - 1]);
  return [
    section(
      `Broken links (${ofAll(broken.length, findings.brokenCount)})`,
      table(['URL', 'Fault', 'Linked from'], broken, `None.${outside}`),
    ),
    section(`Redirect chains (${ofAll(hops.length, chains.length)})`, table(['Chain', '#Hops'], hops)),
    duplicates('Duplicate titles', 'Title', findings.titles.groups, (title) => title),
    duplicates('Duplicate bodies', 'Hash', findings.bodies.groups, (hash) => hash.slice(0, 19)),
  ];
}

function duplicates(
  title: string,
  heading: string,
  groups: Map<string, Sample>,
  show: (key: string) => string,
): Markup {
  const largest = [...groups].sort(([, a], [, b]) => b.count - a.count).slice(0, MOST_GROUPS);
  const rows = largest.map(([value, pages]): Cell[] => [show(value), listed(pages), pages.count]);
  return section(`${title} (${ofAll(rows.length, groups.size)})`, table([heading, 'Pages', '#Count'], rows));
}

export function extremes({ hosts, hostCount }: CrawlStatus, { slowest, largest }: Findings): Markup[] {
  const slow = slowest.records.map(({ url, durationMs = 0 }): Cell[] => [link(url), durationMs]);
  const large = largest.records.map(({ url, bytes = 0 }): Cell[] => [link(url), size(bytes)]);
  const states = ['fetched', 'redirected', 'failed', 'skipped'] as const;
  const busiest = hosts.map((host): Cell[] => [
    host.host,
    host.requests ?? 0,
    ...states.map((state) => host[state] ?? 0),
  ]);
  return [
    section('Slowest pages', table(['URL', '#ms'], slow), false),
    section('Largest pages', table(['URL', '#Size'], large), false),
    section(
      `Hosts (${ofAll(hosts.length, hostCount)})`,
      table(['Host', '#Requests', '#Fetched', '#Redirected', '#Failed', '#Skipped'], busiest),
    ),
  ];
}

/** `script.ts` fills it. */
export function pageTable({ rows, records }: Findings): Markup {
  const cut = records > REPORT_LIMITS.pages && html`<p class="quiet">Duplicates are sought among these only.</p>`;
  return section(
    `Pages (${ofAll(rows.length, records)})`,
    html`${cut}<input id="search" type="search" aria-label="Search the pages" placeholder="Search by URL, title, state or status">
<div class="scroll"><table><thead><tr><th>URL and title</th><th>State</th><th class="n">Depth</th><th class="n">Bytes</th><th class="n">ms</th></tr></thead><tbody id="pages"></tbody></table></div>
<p><span id="shown" class="quiet" aria-live="polite"></span> <button id="more">Show more</button></p>`,
  );
}
