import { headerOf } from '../../model/headers.js';
import { assetsOf } from '../../page/assets.js';
import { defineTask } from '../../page/pool.js';
import { linkOf } from '../../page/scan.js';
import { isShell } from '../../page/shell.js';
import { TagScanner } from '../../page/tag-scanner.js';
import { contentIn } from '../unpack.js';
import { linkLocator, type PackedPage, type PageReading } from './page-links.js';

export interface PageAnchors {
  /**
   * What a fragment may name, as a JSON list, which takes a fraction of the memory of a set. Absent if the source cannot
   * tell: the page is a shell for scripts, or only forwards.
   */
  ids?: string;
  /** The fragments that it links to, by URL. */
  fragments: Map<string, Set<string>>;
  /** It redirects to a URL with a fragment of its own, which takes the place of a link's. */
  replacesFragment?: boolean;
  /** Whether it loads anything, if that was asked. */
  hasAssets?: boolean;
}

/** The top of the page, and the routes of an app, need no element. */
const NEEDS_NO_ELEMENT = /^(?:[/!]|(?:top)?$)/i;

const scanner = new TagScanner(['base', 'meta'], /(?:id|name)\s*=|#/);

function readAnchors(page: PackedPage & { isRedirect: boolean; looksForAssets: boolean }): PageReading<PageAnchors> {
  const content = contentIn(page.member);
  if (!content) return { isDamaged: true };
  const fragments = new Map<string, Set<string>>();
  if (page.isRedirect) return { fragments, replacesFragment: headerOf(content.headers, 'location')?.includes('#') };
  if (!content.isHtml) return { fragments };
  const ids: string[] = [];
  const links = new Set<string>();
  let base: string | undefined;
  let forwards = false;
  scanner.scan(content.html, content.isXhtml, (tag) => {
    const [id, name, href] = [tag.get('id'), tag.name === 'a' && tag.get('name'), linkOf(tag)];
    if (id) ids.push(id);
    if (name) ids.push(name);
    if (href?.includes('#')) links.add(href);
    if (tag.name === 'base') base ??= tag.get('href');
    if (tag.name === 'meta') forwards ||= href !== undefined;
  });
  const hasAssets = page.looksForAssets && assetsOf(content).length > 0;

  const locate = linkLocator(page, content, base);
  for (const link of links) {
    const target = locate(link);
    if (!target || NEEDS_NO_ELEMENT.test(target.fragment)) continue;
    fragments.set(target.url, (fragments.get(target.url) ?? new Set<string>()).add(target.fragment));
  }
  // A short page with a script looks like a shell too. If it has links of its own, it is taken to be complete.
  const isBareShell = !/<a\s/i.test(content.html) && isShell(content);
  // A copy, as each string that was cut from the page would keep all of it in memory.
  return structuredClone({ ids: forwards || isBareShell ? undefined : JSON.stringify(ids), fragments, hasAssets });
}

export const anchorsOf = defineTask('results/check/anchors', readAnchors);
