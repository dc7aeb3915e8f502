import { unescape as percentDecode } from 'node:querystring';
import { assetsOfTag, forEachTag } from '../../page/assets.js';
import { defineTask } from '../../page/pool.js';
import { refreshUrl } from '../../page/scan.js';
import { isShell } from '../../page/shell.js';
import { contentOf, linkLocator, type PackedPage } from './page-links.js';

export interface PageAnchors {
  /** What a fragment may name. Absent if the source cannot tell: the page is a shell for scripts, or only forwards. */
  ids?: string[];
  /** The fragments that it links to, by URL. */
  fragments: Map<string, Set<string>>;
  /** Whether it loads anything, if that was asked. */
  hasAssets: boolean;
}

/** The top of the page, and the routes of an app, need no element. */
const NEEDS_NO_ELEMENT = /^(?:[/!]|(?:top)?$)/i;

export const hasAnchor = (ids: Set<string>, fragment: string): boolean =>
  ids.has(fragment) || ids.has(percentDecode(fragment));

function readAnchors(page: PackedPage & { looksForAssets: boolean }): PageAnchors {
  const content = contentOf(page);
  const fragments = new Map<string, Set<string>>();
  if (!content.isHtml) return { fragments, hasAssets: false };
  const ids: string[] = [];
  const links = new Set<string>();
  let base: string | undefined;
  let forwards = false;
  let hasAssets = false;
  forEachTag(content, (tag) => {
    const id = tag.get('id');
    if (id) ids.push(id);
    if (page.looksForAssets) hasAssets ||= assetsOfTag(tag).length > 0;
    if (tag.name === 'a' || tag.name === 'area') {
      const [name, href] = [tag.get('name'), tag.get('href')];
      if (name && tag.name === 'a') ids.push(name);
      if (href?.includes('#')) links.add(href);
    } else if (tag.name === 'base') {
      base ??= tag.get('href');
    } else if (tag.name === 'meta' && tag.get('http-equiv')?.toLowerCase() === 'refresh') {
      forwards ||= refreshUrl(tag.get('content') ?? '') !== undefined;
    }
  });

  const locate = linkLocator(page, content, base);
  for (const link of links) {
    const target = locate(link);
    if (!target || NEEDS_NO_ELEMENT.test(target.fragment)) continue;
    fragments.set(target.url, (fragments.get(target.url) ?? new Set<string>()).add(target.fragment));
  }
  // A copy, as each string that was cut from the page would keep all of it in memory.
  return structuredClone({ ids: forwards || isShell(content) ? undefined : ids, fragments, hasAssets });
}

export const anchorsOf = defineTask('results/check/anchors', readAnchors);
