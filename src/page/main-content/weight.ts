import { BLOCKS } from '../tags.js';
import { type Element, isElement } from '../tree.js';

/** A block with this many characters outside links is a paragraph, and not a label or a line of a menu. */
const PARAGRAPH = 80;

/** Counts the text in an element and in all below it, or again only in those that have `changed`. */
export function weigh(element: Element, changed?: Set<Element>): void {
  let [loose, prose, linked, paragraphs, code] = [0, 0, 0, 0, 0];
  for (const child of element.children) {
    if (isElement(child)) {
      if (!changed || changed.has(child)) weigh(child, changed);
      loose += child.inline;
      prose += child.prose;
      linked += child.linked;
      paragraphs += child.paragraphs;
      code += child.code;
    } else {
      const { length } = child.trim();
      loose += length;
      prose += length;
    }
  }
  const { name, attributes, parent } = element;
  const isLink = name === 'a' && attributes.href !== undefined;
  const isBlock = BLOCKS.has(name) || !parent;
  element.prose = isLink ? 0 : prose;
  element.linked = isLink ? prose + linked : linked;
  element.paragraphs = isLink ? 0 : paragraphs + (isBlock && loose >= PARAGRAPH ? loose : 0);
  element.code = name === 'pre' ? prose + linked : code;
  element.inline = isLink || isBlock ? 0 : loose;
}

export const lengthOf = ({ prose, linked }: Element): number => prose + linked;

export const sum = (elements: Element[], measure: (element: Element) => number): number =>
  elements.reduce((total, element) => total + measure(element), 0);

export const longest = (elements: Element[]): Element | undefined =>
  elements.toSorted((a, b) => lengthOf(b) - lengthOf(a))[0];

/** Takes elements out of `root`, and counts it again. A cell is only emptied, so that its row keeps its columns. */
export function drop(root: Element, elements: Element[]): void {
  if (elements.length === 0) return;
  const dropped = new Set<Element | string>(elements);
  for (const element of elements) {
    element.children = [];
    if (element.name === 'td' || element.name === 'th') dropped.delete(element);
  }
  for (const parent of new Set(elements.map((element) => element.parent))) {
    if (parent) parent.children = parent.children.filter((child) => !dropped.has(child));
  }
  const changed = new Set<Element>();
  for (const element of elements) {
    for (let part: Element | undefined = element; part && !changed.has(part); part = part.parent) changed.add(part);
  }
  weigh(root, changed);
}
