import { CONTAINERS } from '../tags.js';
import { type Element, findAll, hasInside, isElement, type Node, tagged, textOf } from '../tree.js';
import { innermost } from './container.js';
import { drop, lengthOf } from './weight.js';

const POINTER = /^\W*(?:read|see also|also|related|more)[^:]{0,15}:/i;
const ENDS_SENTENCE = /[.。]\p{Pf}?$/u;
const isKeptWhole = tagged('pre table blockquote h1');
const isList = tagged('ul ol dl');

/** The body of an article, after the paragraphs that lead into it from the title. */
export function articleParts(root: Element, title: Element | undefined): Element[] {
  const body = root.paragraphs < 500 ? root : innermost(root, (part) => holdsTheText(part, root));
  // An article with code may be a manual, whose links are content.
  if (body.code === 0)
    drop(
      body,
      findAll(body, (part) => isLinkBox(part) && lengthOf(part) < 0.3 * lengthOf(body)),
    );
  drop(body, [...boxesAtEdge(body, false), ...boxesAtEdge(body, true)]);
  const inOrder = findAll(
    root,
    (part) => part === title || part === body || (part.name === 'p' && part.paragraphs > 0),
  );
  const start = title && body !== root ? inOrder.indexOf(title) : -1;
  return start < 0 ? [body] : [...inOrder.slice(start + 1, inOrder.indexOf(body)), body];
}

/** It has nearly all the paragraphs, or half of them if what stands beside it is mostly links and labels. */
function holdsTheText(part: Element, root: Element): boolean {
  const { prose, paragraphs, parent = root } = part;
  if (prose < 0.3 * root.prose) return false;
  const standsAlone = parent.paragraphs - paragraphs <= (lengthOf(parent) - lengthOf(part)) / 2;
  return paragraphs >= (standsAlone ? 0.5 : 0.8) * root.paragraphs;
}

/** A box of links, or a line such as "Read more: ...". A plain list between paragraphs is the author's own. */
function isLinkBox(element: Element): boolean {
  const { name, attributes, prose, linked, paragraphs, parent } = element;
  if (paragraphs > 0 || linked <= 2 * prose) return false;
  if (name === 'p') return POINTER.test(textOf(element));
  if (isList(element) && attributes.class === undefined) return false;
  return (
    CONTAINERS.has(name) &&
    name !== 'td' &&
    parent?.name !== 'td' &&
    parent?.name !== 'li' &&
    !hasInside(element, isKeptWhole)
  );
}

const isText = (element: Element): boolean => isKeptWhole(element) || (isList(element) && lengthOf(element) > 60);
const hasText = (node: Node): boolean =>
  isElement(node) ? node.paragraphs > 0 || isText(node) || hasInside(node, isText) : node.trim() !== '';

/** The small boxes before the first paragraph or after the last: dates, bylines, tags and buttons. */
function boxesAtEdge(box: Element, fromEnd: boolean): Element[] {
  const nodes = fromEnd ? box.children.toReversed() : box.children;
  const text = nodes.find(hasText);
  if (text === undefined) return [];
  const isSmallBox = (part: Element): boolean =>
    CONTAINERS.has(part.name) &&
    lengthOf(part) > 0 &&
    lengthOf(part) < 400 &&
    !ENDS_SENTENCE.test(textOf(part).trimEnd());
  const boxes = nodes.slice(0, nodes.indexOf(text)).filter(isElement).filter(isSmallBox);
  return isElement(text) && CONTAINERS.has(text.name) && !isText(text)
    ? [...boxes, ...boxesAtEdge(text, fromEnd)]
    : boxes;
}
