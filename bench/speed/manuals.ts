import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Bar, barChart } from './chart.js';
import { type Crawler, crawlee, HANDLER_MODULE, ripplecrawl, scrapy, wget, wget2 } from './crawlers.js';
import { median, ROOT, table } from './measure.js';
import { MANUALS, withNginx } from './nginx.js';

const COLUMNS = ['Site', 'Crawler', 'HTML pages', 'Wall s', 'CPU s', 'Peak MB', 'Runs', 'Time ÷ ours'];

/** Runs each crawler on one site. The first is ours, and the others have to get the same pages. */
async function compare(
  site: keyof typeof MANUALS,
  crawlers: Record<string, Crawler>,
  row: ReturnType<typeof table>,
): Promise<Bar[]> {
  const bars: Bar[] = [];
  await withNginx(MANUALS[site], async ({ url, takePages }) => {
    let ours: Set<string> | undefined;
    for (const [name, crawler] of Object.entries(crawlers)) {
      const { wallS, cpuS, peakMb, runs } = await median(() => crawler(url));
      const pages = await takePages();
      ours ??= pages;
      const missed = [...ours].filter((page) => !pages.has(page)).length;
      const extra = pages.size - (ours.size - missed);
      if (missed + extra > 0 && name !== 'wget2') process.exitCode = 1;
      bars.push({ name, value: wallS });
      const got = missed + extra > 0 ? `${pages.size} (${missed} missed, ${extra} more)` : pages.size;
      row(site, name, got, wallS, cpuS, peakMb, runs, wallS / (bars[0]?.value ?? 1));
    }
  });
  return bars;
}

const CRAWLERS = { Ripplecrawl: ripplecrawl, Crawlee: crawlee, Scrapy: scrapy, wget, wget2 };

export async function manuals(): Promise<void> {
  const row = table(...COLUMNS);
  await compare('PostgreSQL', CRAWLERS, row);
  await compare('Python', CRAWLERS, row);
}

export async function jdk(): Promise<void> {
  const bars = await compare('JDK', CRAWLERS, table(...COLUMNS));
  const chart = barChart("Seconds to crawl the JDK's API docs (less is better)", bars);
  writeFileSync(join(ROOT, 'docs/speed.svg'), chart);
}

/** Each page's heading is read with cheerio. */
export async function handler(): Promise<void> {
  const crawlers: Record<string, Crawler> = {
    Ripplecrawl: (url) => ripplecrawl(url, '--crawler', HANDLER_MODULE),
    Crawlee: (url) => crawlee(url, 'heading'),
  };
  await compare('JDK', crawlers, table(...COLUMNS));
}
