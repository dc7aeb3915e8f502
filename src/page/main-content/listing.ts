import { type Element, find, findAll, hasInside, isElement, type Test, tagged } from '../tree.js';
import type { PageKind } from './kind.js';
import { isImage, isPrice, isTitle, pathTo, priceOf } from './landmarks.js';
import { lengthOf, longest, sum } from './weight.js';

const isLink = tagged('a');
const isBesideContent = tagged('header aside');

const isItem: Test = (part) =>
  part.name !== 'p' &&
  lengthOf(part) > 15 &&
  lengthOf(part) < 1000 &&
  (isLink(part) || hasInside(part, isLink)) &&
  hasInside(part, isImage);

/** Mostly items, each with a link and a picture. A banner or a pager may stand among them. */
function isGrid(element: Element): boolean {
  const parts = element.children.filter(isElement);
  const items = parts.length < 3 ? [] : parts.filter(isItem);
  return items.length >= 3 && sum(items, lengthOf) > 0.7 * lengthOf(element) && !hasInside(element, isTitle);
}

/** The longest grid of products or posts, if it has more than this share of the text. */
export function longestGrid(root: Element, share: number): Element | undefined {
  const isTooSmall: Test = (part) => lengthOf(part) <= share * lengthOf(root) || isBesideContent(part);
  return longest(findAll(root, (part) => isTooSmall(part) || isGrid(part)).filter((part) => !isTooSmall(part)));
}

/**
 * The grid that a page exists to show, as opposed to the teasers under an article or a product. It is nearly all
 * links, so rules that weigh prose would take it for a menu.
 */
export function listingOf(root: Element, declared: PageKind): Element | undefined {
  if (declared === 'manual' || declared === 'thread') return undefined;
  const grid = longestGrid(root, declared === 'product' ? 0.25 : 0.1);
  if (!grid || declared === 'listing') return grid;
  if (declared === 'product') {
    // Shops declare a product for each item of a list too. The page of one product has a price outside the grid.
    const price = priceOf(root, find(root, isTitle));
    return !price || pathTo(price).has(grid) || lengthOf(grid) > 0.75 * lengthOf(root) ? grid : undefined;
  }
  const items = grid.children.filter(isElement).filter(isItem);
  const isForSale = items.filter((item) => isPrice(item) || hasInside(item, isPrice)).length > items.length / 2;
  return isForSale || root.paragraphs - grid.paragraphs < 500 ? grid : undefined;
}
