// The two files that llmstxt.org describes: an index of a site's pages, and their whole text.
import type { PageRecord } from '../../model/record.js';
import { hostOf, pathOf } from '../../model/url.js';
import { escaped } from '../../page/markdown/line.js';
import { readableUrl } from '../figures.js';
import { toRecord } from '../record.js';
import type { Entry } from '../source.js';
import { hasContent } from './filters.js';
import type { Selection } from './selection.js';

const READABLE_TYPES = /^\s*(text\/(html|plain|markdown)|application\/(xhtml|pdf))/i;
/** A folder with fewer pages gets no section of its own. */
const SMALLEST_SECTION = 2;

type IndexEntry = Pick<PageRecord, 'url' | 'depth' | 'title' | 'description'>;

const isReadable = (entry: Entry): boolean =>
  hasContent(entry) && READABLE_TYPES.test(entry.result?.contentType ?? 'text/html');

const inline = (text: string): string => escaped(text.replace(/\s+/g, ' '));

const titleOf = ({ url, title }: IndexEntry): string => inline(title || readableUrl(url));

/** The shallowest page names the site. The sections are the folders below the one that all pages share. */
export async function* llmsIndex(selection: Selection): AsyncGenerator<string> {
  const pages: IndexEntry[] = [];
  for await (const { request, result } of selection.pages(undefined, isReadable)) {
    pages.push({ url: request.url, depth: request.depth, title: result?.title, description: result?.description });
  }
  pages.sort((a, b) => a.depth - b.depth || (a.url < b.url ? -1 : 1));
  selection.totals.written += pages.length;

  const [home] = pages;
  yield `# ${home ? inline(home.title || hostOf(home.url)) : 'No pages'}\n`;
  if (home?.description) yield `\n> ${inline(home.description)}\n`;
  for (const [name, listed] of sectionsOf(pages)) {
    if (listed.length > 0) yield `\n## ${inline(readableUrl(name))}\n\n`;
    for (const page of listed) {
      // Many sites give every page the description of the whole site.
      const note = page.description && page.description !== home?.description ? `: ${inline(page.description)}` : '';
      yield `- [${titleOf(page)}](${page.url.replaceAll('(', '%28').replaceAll(')', '%29')})${note}\n`;
    }
  }
}

function sectionsOf(pages: IndexEntry[]): [string, IndexEntry[]][] {
  const foldersOf = ({ url }: IndexEntry): string[] => (hostOf(url) + pathOf(url)).split('/').slice(0, -1);
  const shared = pages[0] ? foldersOf(pages[0]) : [];
  for (const page of pages) {
    const folders = foldersOf(page);
    const firstOther = shared.findIndex((folder, level) => folder !== folders[level]);
    if (firstOther >= 0) shared.length = firstOther;
  }
  const byFolder = new Map<string | undefined, IndexEntry[]>();
  for (const page of pages) {
    const folder = foldersOf(page)[shared.length] || undefined;
    const listed = byFolder.get(folder) ?? [];
    listed.push(page);
    byFolder.set(folder, listed);
  }
  const own = [...byFolder].filter(
    (section): section is [string, IndexEntry[]] => section[0] !== undefined && section[1].length >= SMALLEST_SECTION,
  );
  const taken = new Set(own.flatMap(([, listed]) => listed));
  return [['Pages', pages.filter((page) => !taken.has(page))], ...own];
}

/** Each page under its title and URL. */
export async function* llmsFullText(selection: Selection): AsyncGenerator<string> {
  for await (const { request, result, forms } of selection.pages(['markdown'], hasContent)) {
    if (forms.markdown === undefined) continue;
    const heading = `# ${titleOf(toRecord(request, result))}`;
    const text = forms.markdown.startsWith(`${heading}\n\n`)
      ? forms.markdown.slice(heading.length + 2)
      : forms.markdown;
    selection.totals.written++;
    yield `${heading}\n\nSource: ${request.url}\n\n${text}\n\n`;
  }
}
