import { type Element, find, findAll, isElement, type Test, tagged } from '../tree.js';
import type { PageKind } from './kind.js';
import { isMain, pathTo } from './landmarks.js';
import { longestGrid } from './listing.js';
import { longest } from './weight.js';

const isHeading = tagged('h1 h2');
const isPartOfText = tagged('p ul ol li dl dd blockquote table tbody tr pre h1 h2 h3 h4 h5 h6');

/** The innermost container that passes, as all around it do. It has all the code blocks. */
export function innermost(root: Element, passes: Test): Element {
  const isNext: Test = (child) => child.code === root.code && passes(child);
  let container = root;
  for (let element: Element | undefined = root; element; element = element.children.filter(isElement).find(isNext)) {
    if (!isPartOfText(element)) container = element;
  }
  return container;
}

/**
 * The part of a page that has most of its prose, if it is the page's one `article`, or if what it leaves out is only
 * labels or links.
 */
export function proseContainer(root: Element, kind: PageKind, title: Element | undefined): Element {
  // A shop's list of products has little prose, and often stands beside a text that has much.
  if (kind === 'listing' || (kind !== 'manual' && kind !== 'thread' && longestGrid(root, 0.25))) return root;
  const hasMostProse: Test = ({ prose }) => prose >= Math.max(1000, 0.75 * root.prose);
  const article = longest(findAll(root, tagged('article')));
  if (article && hasMostProse(article) && article.code === root.code) return article;

  if (isMain(root) && kind !== 'thread') return root;

  const heading = title ?? find(root, isHeading);
  const aroundHeading = pathTo(heading);
  const leavesLabels: Test = ({ paragraphs }) => kind !== 'manual' && paragraphs >= 0.95 * root.paragraphs;
  const leavesLinks: Test = ({ prose, linked }) =>
    root.linked - linked > Math.max((root.prose - prose) / 2, root.prose / 20);
  return innermost(
    root,
    (part) => hasMostProse(part) && (!heading || aroundHeading.has(part)) && (leavesLabels(part) || leavesLinks(part)),
  );
}
