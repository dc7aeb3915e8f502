import { forEachAsset } from '../../page/assets.js';
import { defineTask } from '../../page/pool.js';
import { LINK_TAGS, linkOf } from '../../page/scan.js';
import { type Tag, TagScanner } from '../../page/tag-scanner.js';
import { visibleText } from '../../page/text.js';
import { contentIn } from '../unpack.js';
import { type LinkTarget, linkLocator, type PackedPage, type PageReading } from './page-links.js';

export interface FoundLink extends LinkTarget {
  written: string;
  text: string;
}

export interface FoundLinks {
  links: FoundLink[];
}

const LONGEST_TEXT = 200;
/** How much of the source after a link's start tag is read for its text. */
const LONGEST_LINK_SOURCE = 4000;

const scanner = new TagScanner(LINK_TAGS);

interface LinkSearch extends PackedPage {
  /** URLs, with or without a fragment. */
  wanted: Set<string>;
  /** Whether any of them is among the page's assets. */
  withAssets: boolean;
}

/** Finds the links of a page or style sheet that lead to the wanted URLs. A link that stands twice alike comes once. */
function findLinks(page: LinkSearch): PageReading<FoundLinks> {
  const content = contentIn(page.member);
  if (!content) return { isDamaged: true };
  const links = new Map<string, FoundLink>();
  const keepIfWanted = (written: string, target: LinkTarget | undefined, tag?: Tag): void => {
    if (!target || !(page.wanted.has(target.url) || page.wanted.has(target.href))) return;
    const text = tag ? textOf(tag, content.html) : '';
    links.set(`${text}\n${written}`, { ...target, written, text });
  };

  const tags: Tag[] = [];
  if (content.isHtml) scanner.scan(content.html, content.isXhtml, (tag) => tags.push(tag));
  const base = tags.find((tag) => tag.name === 'base' && tag.get('href') !== undefined)?.get('href');
  const locate = linkLocator(page, content, base);
  for (const tag of tags) {
    const written = linkOf(tag);
    if (written !== undefined) keepIfWanted(written, locate(written), tag);
  }
  if (page.withAssets) {
    const locateAsset = linkLocator({ ...page, dropParams: undefined }, content, base);
    forEachAsset(content, (written, tag) => keepIfWanted(written, locateAsset(written), tag));
  }
  return structuredClone({ links: [...links.values()] });
}

function textOf(tag: Tag, html: string): string {
  const [source = ''] =
    tag.name === 'a' ? html.slice(tag.end, tag.end + LONGEST_LINK_SOURCE).split(/<\/?a[\s>]/i, 1) : [];
  const text = visibleText(source) || tag.get('alt') || tag.get('aria-label') || '';
  return text.replace(/\s+/g, ' ').trim().slice(0, LONGEST_TEXT).toWellFormed();
}

export const linksTo = defineTask('results/check/referrers', findLinks);
