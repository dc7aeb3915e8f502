import { parseMarkup } from './parser.js';
import { BLOCKS, names } from './tags.js';

export interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  children: Node[];
  parent: Element | undefined;
  /** Characters of text outside links, as `weigh` last counted them. */
  prose: number;
  /** Characters of text inside links. */
  linked: number;
  /** The part of `prose` that stands in blocks as long as a sentence or two. */
  paragraphs: number;
  /** The part of `prose` that belongs to the block around this element. */
  inline: number;
  /** Characters in code blocks. */
  code: number;
}

export type Node = Element | string;

export const isElement = (node: Node): node is Element => typeof node !== 'string';

export function createElement(name: string, attributes: Element['attributes'] = {}, parent?: Element): Element {
  return { name, attributes, children: [], parent, prose: 0, linked: 0, paragraphs: 0, inline: 0, code: 0 };
}

/** Deeper elements give only their text, so that no page can overflow the stack of whatever walks the tree. */
export const DEEPEST = 200;

/** The one comment that stays, as an element of this name: React ends with it what it shows while content loads. */
export const END_OF_FALLBACK = '/$';

/** This would take the rest of the page for its content. Browsers never see it, as it stands in a `noscript`. */
const OPEN_IFRAME = /<iframe\s[^<>]*\/>/g;

/** A page's elements, and its `base`, at a fraction of the cost of a full DOM. */
export function parseTree(html: string): { root: Element; base?: string } {
  const root = createElement('');
  /** For each open tag, the element that takes its content. */
  const open = [root];
  let base: string | undefined;
  parseMarkup(html.replace(OPEN_IFRAME, ''), {
    onopentag(name, attributes) {
      const parent = open.at(-1) ?? root;
      if (name === 'base') base ??= attributes.href;
      const element = createElement(name, attributes, parent);
      if (open.length > DEEPEST) open.push(parent);
      else {
        parent.children.push(element);
        open.push(element);
      }
    },
    ontext(text) {
      const { children } = open.at(-1) ?? root;
      const last = children.at(-1);
      if (typeof last === 'string') children[children.length - 1] = last + text;
      else children.push(text);
    },
    oncomment(text) {
      if (text === END_OF_FALLBACK) open.at(-1)?.children.push(createElement(text));
    },
    onclosetag() {
      open.pop();
    },
  });
  return { root, base };
}

export type Test = (element: Element) => boolean;

/** The outermost elements below `root` that pass, in the page's order. */
export function findAll(root: Element, passes: Test, found: Element[] = []): Element[] {
  for (const child of root.children) {
    if (!isElement(child)) continue;
    if (passes(child)) found.push(child);
    else findAll(child, passes, found);
  }
  return found;
}

/** The first element below `root` that passes. */
export function find(root: Element, passes: Test): Element | undefined {
  for (const child of root.children) {
    const found = isElement(child) && (passes(child) ? child : find(child, passes));
    if (found) return found;
  }
  return undefined;
}

/** Visits every element below `root`, in the page's order. */
export function walk(root: Element, visit: (element: Element) => void): void {
  for (const child of root.children) {
    if (!isElement(child)) continue;
    visit(child);
    walk(child, visit);
  }
}

export const hasInside = (root: Element, passes: Test): boolean => find(root, passes) !== undefined;

/** Makes a test for the elements of some names. */
export function tagged(list: string): Test {
  const set = names(list);
  return ({ name }) => set.has(name);
}

/** The elements around one, from its parent outwards. */
export function ancestorsOf({ parent }: Element): Element[] {
  const ancestors: Element[] = [];
  for (let element = parent; element; element = element.parent) ancestors.push(element);
  return ancestors;
}

/** Takes the elements that pass out of the tree, from the top down. */
export function removeAll(root: Element, passes: Test): void {
  const { children } = root;
  let kept = 0;
  for (const child of children) {
    if (isElement(child)) {
      if (passes(child)) continue;
      removeAll(child, passes);
    }
    children[kept++] = child;
  }
  if (kept < children.length) children.length = kept;
}

/** The text as it is written, with a line break after each block, since some highlighters make one of each line. */
export function textOf(node: Node): string {
  const pieces: string[] = [];
  const collect = (part: Node): void => {
    if (!isElement(part)) return void pieces.push(part);
    part.children.forEach(collect);
    const endsLine = BLOCKS.has(part.name) && part.name !== 'td' && !pieces.at(-1)?.endsWith('\n');
    if (endsLine || part.name === 'br') pieces.push('\n');
  };
  collect(node);
  return pieces.join('');
}
