import { ShallowParser } from './shallow-parser.js';
import { BLOCKS } from './tags.js';

export interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  children: Node[];
  parent: Element | undefined;
}

export type Node = Element | string;

export const isElement = (node: Node): node is Element => typeof node !== 'string';

/** Deeper elements give only their text, so that no page can overflow the stack of whatever walks the tree. */
const DEEPEST = 200;

/** A page's elements, and its `base`, at a fraction of the cost of a full DOM. */
export function parseTree(html: string): { root: Element; base?: string } {
  const root: Element = { name: '', attributes: {}, children: [], parent: undefined };
  /** For each open tag, the element that takes its content. */
  const open = [root];
  let base: string | undefined;
  new ShallowParser({
    onopentag(name, attributes) {
      const parent = open.at(-1) ?? root;
      if (name === 'base') base ??= attributes.href;
      const element = { name, attributes, children: [], parent };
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
    onclosetag() {
      open.pop();
    },
  }).end(html);
  return { root, base };
}

type Test = (element: Element) => boolean;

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
