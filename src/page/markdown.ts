import type { ResponseContent } from './content.js';
import { LinkResolver } from './links.js';
import { type ContentSelectors, mainContent } from './main-content.js';
import { linkTargets } from './markdown/link-targets.js';
import { markdownOfSections, type Section, sectionsOfText } from './markdown/sections.js';
import { writeSections } from './markdown/writer.js';
import { parseTree } from './tree.js';

export { checkSelector } from './main-content/selectors.js';

export interface MarkdownOptions extends ContentSelectors {
  /** With `false`, links keep only their text and images are left out. */
  links?: boolean;
}

const isPlainText = ({ mediaType }: ResponseContent): boolean =>
  /^text\/(plain|markdown)$/.test(mediaType.essence ?? '');

/** A page's main content, with absolute links. The same body and URL always give the same text. */
export function markdownOf(content: ResponseContent, url: string, options?: MarkdownOptions): string | undefined {
  if (!content.isHtml) return isPlainText(content) ? content.html : undefined;
  return markdownOfSections(sectionsOf(content, url, options) ?? []);
}

/** The same Markdown, cut at its headings. */
export function sectionsOf(
  content: ResponseContent,
  url: string,
  options: MarkdownOptions = {},
): Section[] | undefined {
  if (!content.isHtml) return isPlainText(content) ? sectionsOfText(content.html) : undefined;
  const { root, base } = parseTree(content.html);
  const resolver = new LinkResolver(url, base, content.encoding);
  const resolve = options.links === false ? undefined : linkTargets(resolver, content.html.length);
  return writeSections(mainContent(root, options), resolve);
}
