import { assetsOf, assetsOfTag, forEachTag } from '../../page/assets.js';
import type { ResponseContent } from '../../page/content.js';
import { defineTask } from '../../page/pool.js';
import { scanHtml } from '../../page/scan.js';
import { visibleText } from '../../page/text.js';
import { contentOf, type LinkTarget, linkLocator, type PackedPage } from './page-links.js';

export interface FoundLink extends LinkTarget {
  written: string;
  text: string;
}

const LONGEST_TEXT = 200;
/** How much of the source after a link's start tag is read for its text. */
const LONGEST_LINK_SOURCE = 4000;

/** Finds the links of a page or style sheet that lead to one of `wanted`, which are URLs with or without a fragment. */
function findLinks(page: PackedPage & { wanted: Set<string> }): { links: FoundLink[] } {
  const content = contentOf(page);
  const isXml = content.mediaType.essence === 'application/xhtml+xml';
  const { base, links: hrefs = [] } = content.isHtml ? scanHtml(content.html, { isXml }) : {};
  const locate = linkLocator(page, content, base);
  const targets = new Map<string, LinkTarget>();
  for (const written of new Set([...hrefs, ...assetsOf(content)])) {
    const target = locate(written);
    if (target && (page.wanted.has(target.url) || page.wanted.has(target.href))) targets.set(written, target);
  }
  const texts = textsOf(content, targets);
  const links = [...targets].flatMap(([written, target]) =>
    [...(texts.get(written) ?? [''])].map((text) => ({ ...target, written, text })),
  );
  return structuredClone({ links });
}

/** For each of the links, the different texts that it has on the page. */
function textsOf(content: ResponseContent, links: Map<string, unknown>): Map<string, Set<string>> {
  const texts = new Map<string, Set<string>>();
  if (!content.isHtml) return texts;
  forEachTag(content, (tag) => {
    const isLink = tag.name === 'a' || tag.name === 'area';
    for (const href of isLink ? [tag.get('href') ?? ''] : assetsOfTag(tag)) {
      if (!links.has(href)) continue;
      const text = (tag.name === 'a' && linkText(content.html, tag.end)) || tag.get('alt') || tag.get('aria-label');
      const line = (text ?? '').replace(/\s+/g, ' ').trim().slice(0, LONGEST_TEXT).toWellFormed();
      texts.set(href, (texts.get(href) ?? new Set<string>()).add(line));
    }
  });
  return texts;
}

function linkText(html: string, start: number): string {
  const [source = ''] = html.slice(start, start + LONGEST_LINK_SOURCE).split(/<\/?a[\s>]/i, 1);
  return visibleText(source);
}

export const linksTo = defineTask('results/check/referrers', findLinks);
