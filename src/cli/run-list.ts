import { ApiClient } from '../client/client.js';
import { listCrawls } from '../client/crawls.js';
import type { CrawlStatus } from '../model/status.js';
import { number } from '../results/figures.js';
import { printable, table, tell } from './terminal.js';

export interface ListFlags {
  api: string;
  state?: string;
  label?: string[];
  json?: boolean;
}

export async function runList({ api, state, label, json }: ListFlags): Promise<void> {
  const listed = listCrawls(new ApiClient(api), { state, label });
  if (json) {
    for await (const crawl of listed) console.log(JSON.stringify(crawl));
    return;
  }
  const rows = [['id', 'begun', 'state', 'pages']];
  const seeds = ['seed'];
  for await (const crawl of listed) {
    rows.push([crawl.id, `${crawl.createdAt.slice(0, 16)}Z`, crawl.state, number(crawl.counts.fetched)]);
    seeds.push(seedsOf(crawl));
  }
  if (rows.length === 1) return tell('Found no crawls.');
  const lines = table(rows).map((line, row) => `${line}  ${seeds[row]}`);
  console.log(printable(lines.join('\n')));
}

const seedsOf = ({ seeds, seedCount }: Pick<CrawlStatus, 'seeds' | 'seedCount'>): string =>
  `${seeds[0]}${seedCount > 1 ? ` and ${number(seedCount - 1)} more` : ''}`;
