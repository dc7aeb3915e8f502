import { CONTAINERS, names } from '../tags.js';
import { ancestorsOf, type Element, findAll, hasInside, type Test } from '../tree.js';
import type { PageKind } from './kind.js';
import { isMain, isTitle } from './landmarks.js';
import { named } from './names.js';
import { drop, lengthOf, sum } from './weight.js';

const ROLES = names('navigation banner contentinfo search menu menubar toolbar dialog alertdialog tooltip');

const isOverlay = named(
  'cookies? consent gdpr modal popup flyout drawer dropdown-menu newsletter advertisement breadcrumbs?',
);
const isNavigation = named(`nav navbar navigation navheader navfooter menu sidebar footer masthead pagination related
  ads? share sharing social`);
const isComments = named('comments? commentlist disqus respond');
const isEditLink = named('editsection');

const holdsLandmark = (element: Element): boolean =>
  hasInside(element, (part) => isMain(part) || (isTitle(part) && part.prose > 0));
const isInContent = (element: Element): boolean =>
  ancestorsOf(element).some((outer) => isMain(outer) || outer.name === 'article');

/** Removes what a site puts around each of its pages: menus, headers, footers, sidebars, dialogs and comments. */
export function removeFurniture(page: Element, kind: PageKind): void {
  /** An element with more than `most` of the prose holds the page itself, as `<div class="sidebar-layout">` may. */
  function remove(isFurniture: Test, most: number): void {
    const found = findAll(page, (element) => isFurniture(element) && element.prose <= most * page.prose);
    if (sum(found, lengthOf) < lengthOf(page)) drop(page, found);
  }
  remove(isMarkedAsFurniture, 0.8);
  if (kind !== 'thread' && kind !== 'manual') drop(page, commentsOf(page, kind));
  remove(looksLikeFurniture, 0.5);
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
  return rest > (kind === 'other' ? 0.3 * page.paragraphs : 400) ? comments : [];
}
