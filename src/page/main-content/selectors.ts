import { compile, type Options } from 'css-select';
import { InputError } from '../../model/errors.js';
import { createElement, type Element, find, findAll, isElement, type Node, textOf } from '../tree.js';

const holderOf = (children: Node[]): Element => ({ ...createElement(''), children });

/** Shows css-select the way around our tree. */
const adapter: Options<Node, Element>['adapter'] = {
  isTag: (node): node is Element => isElement(node) && node.name !== '',
  getName: ({ name }) => name,
  getAttributeValue: ({ attributes }, name) => attributes[name],
  hasAttrib: ({ attributes }, name) => Object.hasOwn(attributes, name),
  getParent: ({ parent }) => parent ?? null,
  getChildren: (node) => (isElement(node) ? node.children : []),
  getSiblings: (node) => (isElement(node) && node.parent?.children) || [node],
  getText: textOf,
  existsOne: (passes, nodes) => find(holderOf(nodes), passes) !== undefined,
  findOne: (passes, nodes) => find(holderOf(nodes), passes) ?? null,
  findAll: (passes, nodes) => findAll(holderOf(nodes), passes),
  removeSubsets: (nodes) => nodes,
};

function matcherOf(css: string): (element: Element) => boolean {
  try {
    return compile<Node, Element>(css, { adapter });
  } catch (error) {
    throw new InputError(`"${css}" is not a CSS selector: ${(error as Error).message}`);
  }
}

/** Throws an `InputError` for a selector that cannot be read. */
export function checkSelector(css: string): void {
  matcherOf(css);
}

/** The outermost elements that match, in the page's order. */
export const select = (root: Element, css: string | undefined): Element[] => (css ? findAll(root, matcherOf(css)) : []);
