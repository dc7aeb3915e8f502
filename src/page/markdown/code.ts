import { type Element, find, findAll, hasInside, isElement, type Node, removeAll, tagged, textOf } from '../tree.js';
import { rowsOf } from './grid.js';
import { fenceFor } from './line.js';

const LANGUAGE = /(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush: ?)(?!default|none)([\w+#-]+)/;
/** The names that highlighters give to line numbers. */
const GUTTER = /(?:^|[\s_-])(?:lnt?|linenos?|linenodiv|gutter|line-?num(?:ber)?s?|numbers?-rows|blob-num)(?:$|[\s_-])/i;

const isCode = tagged('code');
const isPre = tagged('pre');
const isNumbers = (element: Element): boolean => /^[\s\d]*$/.test(textOf(element));
const isGutter = (element: Element): boolean => GUTTER.test(element.attributes.class ?? '') && isNumbers(element);

const LINE = /^(?:line|code-line|cm-line)(?:\s|$)/;
const HOLDS_LINES = /fragment|code|highlight|syntax|cm-content/i;
const KEEPS_SPACES = /white-space:\s*pre/i;
const FIXED_WIDTH = /monospace|consolas|courier|menlo/i;

const isLine = (node: Node): boolean =>
  isElement(node) && node.name === 'div' && LINE.test(node.attributes.class ?? '');
/** Doxygen puts these after the lines. */
const isTooltip = (node: Node): boolean => isElement(node) && node.attributes.class === 'ttc';
const isBlank = (node: Node): boolean => !isElement(node) && node.trim() === '';

/** Turns into a `pre` each block that shows code without being one. */
export function markCodeBlocks(root: Element): void {
  for (const box of findAll(root, (element) => isPre(element) || hasLines(element) || showsCode(element))) {
    if (isPre(box)) continue;
    if (hasLines(box)) box.children = box.children.filter(isLine);
    box.name = 'pre';
  }
}

const hasLines = ({ name, attributes, children }: Element): boolean =>
  name === 'div' &&
  HOLDS_LINES.test(attributes.class ?? '') &&
  children.some(isLine) &&
  children.every((child) => isLine(child) || isBlank(child) || isTooltip(child));

/** It is styled as code, or holds nothing but a `code` of several lines. */
function showsCode({ name, attributes: { style }, children }: Element): boolean {
  if (name === 'xmp') return true;
  if (name !== 'div' && name !== 'p') return false;
  if (style && KEEPS_SPACES.test(style) && FIXED_WIDTH.test(style)) return true;
  const code = children.length <= 3 && children.find(isElement);
  if (!code || !isCode(code) || !children.every((child) => child === code || isBlank(child))) return false;
  return code.children.some((child) => isElement(child) && child.name === 'br');
}

/** Takes the line numbers out of a table that only sets them beside code, and tells whether it is one. */
export function unnumber(table: Element): boolean {
  const rows = rowsOf(table);
  const startsWithGutter = ([first, ...others]: Element[]): boolean =>
    first !== undefined &&
    others.length === 1 &&
    (isGutter(first) || (rows.length === 1 && hasInside(first, isPre) && isNumbers(first)));
  if (rows.length === 0 || !rows.every(startsWithGutter)) return false;
  for (const [gutter] of rows) gutter?.children.splice(0);
  return true;
}

/** The text of a `pre`, or of a table that stands for one, between fences. */
export function codeBlock(pre: Element): string {
  removeAll(pre, (part) => part.name === 'button' || isGutter(part));
  const code = textOf(pre)
    .replace(/\r\n?/g, '\n')
    .replaceAll('\u00a0', ' ')
    .replace(/^\s*\n/, '')
    .trimEnd();
  const fence = fenceFor(code, 3);
  return code && `${fence}${languageOf(pre)}\n${code}\n${fence}`;
}

/** Highlighters name the language on the `code` inside, on the `pre`, or on one of its wrappers. */
function languageOf(pre: Element): string {
  let element: Element | undefined = find(pre, isCode) ?? pre;
  for (let step = 0; element && step < 8 && element.name !== 'body'; step++, element = element.parent) {
    const { class: classes = '', 'data-lang': lang, 'data-language': named = lang } = element.attributes;
    const language = LANGUAGE.exec(classes)?.[1] ?? (step < 2 ? named?.match(/^[\w+#-]+$/)?.[0] : undefined);
    if (language) return language;
  }
  return '';
}
