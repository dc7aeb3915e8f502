import { CONTAINERS, names } from '../tags.js';
import { ancestorsOf, type Element, findAll, hasInside, type Test, tagged } from '../tree.js';
import type { PageKind } from './kind.js';
import { isMain, isTitle, pathTo } from './landmarks.js';
import { named } from './names.js';
import { drop, lengthOf, sum } from './weight.js';

const ROLES = names('navigation banner contentinfo search menu menubar toolbar dialog alertdialog tooltip');

const isOverlay = named(
  'cookies? consent gdpr modal popup flyout drawer dropdown-menu newsletter advertisement breadcrumbs?',
);
const isNavigation =
  named(`nav navbar navigation navheader navfooter menu sidebar footer masthead titlearea pagination related
  ads? share sharing social`);
const isComments = named('comments? commentlist disqus respond');
const isEditLink = named('editsection');
const isForm = tagged('form');

const holdsLandmark = (element: Element): boolean =>
  hasInside(element, (part) => isMain(part) || (isTitle(part) && part.prose > 0));
const isInContent = (element: Element): boolean =>
  ancestorsOf(element).some((outer) => isMain(outer) || outer.name === 'article');

/** An element with more than `most` of the prose holds the page itself, as `<div class="sidebar-layout">` may. */
function remove(page: Element, isFurniture: Test, most: number): void {
  const found = findAll(page, (element) => isFurniture(element) && element.prose <= most * page.prose);
  if (sum(found, lengthOf) < lengthOf(page)) drop(page, found);
}

/** Removes what a page itself marks as its menus, footers and dialogs. */
export function removeMarkedFurniture(page: Element, kind: PageKind): void {
  remove(page, (element) => isMarkedAsFurniture(element) && !(kind === 'product' && isDetailsPanel(element)), 0.8);
}

/** Removes comments, and what looks like a header, a menu or a sidebar and does not hold the page's `grid`. */
export function removeLikelyFurniture(page: Element, kind: PageKind, grid: Element | undefined): void {
  if (kind !== 'thread' && kind !== 'manual') drop(page, commentsOf(page, kind));
  const kept = pathTo(grid);
  remove(page, (element) => looksLikeFurniture(element) && !kept.has(element), 0.5);
}

/** Shops put a product's description in a dialog that slides in. */
function isDetailsPanel(element: Element): boolean {
  const { attributes, paragraphs } = element;
  return (
    attributes.role === 'dialog' &&
    paragraphs > 0 &&
    isInContent(element) &&
    !isOverlay(element) &&
    !hasInside(element, isForm)
  );
}

function isMarkedAsFurniture(element: Element): boolean {
  const { name, attributes, paragraphs, code } = element;
  const { role } = attributes;
  if (role === 'tablist')
    return paragraphs + code === 0 && !hasInside(element, (part) => part.attributes.role === 'tabpanel');
  if (name === 'button') return paragraphs === 0 && attributes['aria-expanded'] === undefined;
  if (name === 'footer') return element.parent?.name !== 'blockquote';
  if (name === 'nav' || (role !== undefined && ROLES.has(role))) return true;
  if (name === 'span') return isEditLink(element);
  return CONTAINERS.has(name) && code === 0 && isOverlay(element) && !holdsLandmark(element);
}

/** Inside `main` or `article`, it takes links as well as a name. */
function looksLikeFurniture(element: Element): boolean {
  const { name, attributes, prose, linked, code } = element;
  if (name === 'header') return !isInContent(element) && (linked > 0 || !hasInside(element, isTitle));
  if (!CONTAINERS.has(name) || code > 0) return false;
  if (name !== 'aside' && attributes.role !== 'complementary' && !isNavigation(element)) return false;
  if (attributes.role === 'note' || attributes.class?.includes('footnote') || hasInside(element, isMain)) return false;
  return !isInContent(element) || (linked > prose / 2 && !hasInside(element, isTitle));
}

/** Readers' comments, unless they are what the page has to say. Under an article they may be far longer than it. */
function commentsOf(page: Element, kind: PageKind): Element[] {
  const comments = findAll(
    page,
    (element) =>
      CONTAINERS.has(element.name) &&
      (isComments(element) || (kind === 'article' && element.attributes.id === 'comments')) &&
      !holdsLandmark(element),
  );
  const rest = page.paragraphs - sum(comments, ({ paragraphs }) => paragraphs);
  return rest > (kind === 'other' || kind === 'listing' ? 0.3 * page.paragraphs : 400) ? comments : [];
}
