import type { ListedPage } from '../../results/report/listing.js';
import type { Report } from '../../results/report/report.js';

// How a report's data travels inside its file: a block of JSON for all but the pages, and then blocks of pages.

const FIELDS = ['url', 'state', 'depth', 'title', 'status', 'bytes', 'durationMs', 'reason'] as const;
const PAGES_PER_BLOCK = 2000;

/** With no `<` in it, a site's text cannot end the block. */
const block = (value: unknown): string =>
  `<script type="application/json">${JSON.stringify(value).replaceAll('<', '\\u003c')}</script>\n`;

export function* embed({ pages, ...rest }: Report): Generator<string> {
  yield block({ ...rest, pages: { first: [], count: pages.count } });
  for (let start = 0; start < pages.first.length; start += PAGES_PER_BLOCK) {
    yield block(pages.first.slice(start, start + PAGES_PER_BLOCK).map((page) => FIELDS.map((name) => page[name])));
  }
}

function toPage(values: unknown[]): ListedPage {
  const page: Record<string, unknown> = {};
  for (const [index, name] of FIELDS.entries()) page[name] = values[index] ?? undefined;
  return page as ListedPage;
}

export function readEmbedded(): Report {
  const blocks = [...document.querySelectorAll('script[type="application/json"]')];
  const [report, ...pages] = blocks.map(({ textContent }) => JSON.parse(textContent));
  report.pages.first = pages.flat().map(toPage);
  return report;
}
