import { ancestorsOf, type Element, findAll, hasInside, isElement, type Test, tagged } from '../tree.js';
import type { PageKind } from './kind.js';
import { lengthOf, longest } from './weight.js';

export const isImage = tagged('img');
export const isMain: Test = ({ name, attributes }) => name === 'main' || attributes.role === 'main';
export const isTitle: Test = (element) => element.name === 'h1' && lengthOf(element) > 0;

/** An element and those around it. */
export const pathTo = (element: Element | undefined): Set<Element> =>
  new Set(element && [element, ...ancestorsOf(element)]);

export const isPrice: Test = ({ attributes, children }) =>
  attributes.itemprop === 'price' || children.some((child) => !isElement(child) && /\p{Sc}/u.test(child));

/** A product's own price is the first after its title, and often stands in the form that buys it. */
export function priceOf(content: Element, title: Element | undefined): Element | undefined {
  const inOrder = findAll(content, (element) => element === title || isPrice(element));
  return inOrder[title ? inOrder.indexOf(title) + 1 : 0];
}

/**
 * The element that the page marks as its main content, unless nearly all the text is elsewhere. A listing often marks
 * only its items, and has its description beside them.
 */
export function markedMain(page: Element, kind?: PageKind): Element | undefined {
  const main = longest(findAll(page, isMain));
  if (!main || lengthOf(main) === 0) return undefined;
  const mostOutside = kind === 'listing' ? Math.max(200, main.paragraphs) : Math.max(500, 6 * lengthOf(main));
  return page.paragraphs - main.paragraphs > mostOutside ? undefined : main;
}

/** Three or more pictures, each with a link and a few words. */
export function isRowOfCards({ children }: Element): boolean {
  const isCard: Test = (part) =>
    part.name !== 'p' && part.name !== 'tr' && part.linked > 15 && lengthOf(part) < 500 && hasInside(part, isImage);
  const parts = children.filter(isElement).filter((part) => lengthOf(part) > 0);
  return parts.length >= 3 && parts.every(isCard);
}
