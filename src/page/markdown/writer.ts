import { lengthOf } from '../main-content/weight.js';
import { BLOCKS, HEADINGS, names } from '../tags.js';
import { type Element, find, isElement, type Node, removeAll, textOf } from '../tree.js';
import { codeBlock, unnumber } from './code.js';
import { FORMULA } from './formula.js';
import { gridOf, hasHeadsAtSide } from './grid.js';
import { isDecoration, sourceOf } from './image.js';
import { collapsed, escaped, InlineText, type Mark } from './line.js';
import type { Resolve } from './link-targets.js';
import type { Section } from './sections.js';

const around = (open: string, close = open): Mark => ({ open, close });
const [STRONG, EMPHASIS, STRUCK] = [around('**'), around('*'), around('~~')];
const MARKS = new Map([
  ...Object.entries({ b: STRONG, strong: STRONG, i: EMPHASIS, em: EMPHASIS, s: STRUCK, del: STRUCK }),
  ...Object.entries({ sub: around('<sub>', '</sub>'), sup: around('<sup>', '</sup>') }),
]);
const CODE = names('code kbd samp tt');
/** Each level of lists and quotes indents all its lines again, so deeper ones are written flat. */
const DEEPEST_INDENT = 12;
/** A link around blocks is repeated in each, up to this many. */
const MOST_BLOCKS_IN_LINK = 8;
/** Style sheets often set the elements in one of these apart, with no space between them in the HTML. */
const LAYOUT = names('div li a button td');
/** The text of a permalink, or of the link from a footnote back to its place. */
const PLACE_SIGN = /^\s*[#¶§↩🔗][\ufe0e\ufe0f]?\s*$/u;

const isHeading = ({ name }: Element): boolean => HEADINGS.has(name);
const idOf = ({ name, attributes }: Element): string | undefined =>
  attributes.id || (name === 'a' ? attributes.name : undefined);
const hasId = (node: Node): boolean => isElement(node) && idOf(node) !== undefined;
const isLinkTarget = (element: Element): boolean => hasId(element) || element.children.some(hasId);
const isPermalink = (element: Element): boolean =>
  element.name === 'a' && element.attributes.href?.includes('#') === true && !/[\p{L}\p{N}]/u.test(textOf(element));

/** The id of a box that holds a heading and at most a label, such as a link to the source. */
function idOfWrapper(heading: Element): string | undefined {
  const { parent } = heading;
  return parent && lengthOf(parent) - lengthOf(heading) < 50 ? idOf(parent) : undefined;
}

/** The Markdown of some elements, section by section. Without `resolve` it has neither links nor images. */
export function writeSections(elements: Element[], resolve?: Resolve): Section[] {
  const writer = new MarkdownWriter(resolve);
  for (const element of elements) writer.writeApart(element);
  return writer.sections.filter(({ blocks }) => blocks.length > 0);
}

class MarkdownWriter {
  /** Where finished blocks go: to the last section, or to the list item or quote that is being written. */
  #blocks: string[] = [];
  readonly sections: Section[] = [{ level: 0, heading: '', blocks: this.#blocks }];
  readonly #line = new InlineText();
  /** Inside a heading or a cell, which must stay on one line: what stands for a line break there. */
  #lineBreak?: string;
  #inCode = false;
  #inHeading = false;
  #indents = 0;
  /** The level of the heading or definition that the text stands under. */
  #level = 0;
  /** The level of the terms of the innermost definition list. */
  #termLevel = 1;
  /** An id that no text has followed yet, and that so leads to a heading if one comes next. */
  #anchor?: string;

  constructor(private readonly resolve?: Resolve) {}

  writeApart(element: Element): void {
    this.#write(element);
    this.#endParagraph();
  }

  #write(node: Node): void {
    if (!isElement(node)) {
      if (this.#line.add(node, this.#inCode)) this.#anchor = undefined;
      return;
    }
    const { name } = node;
    if (BLOCKS.has(name)) {
      this.#anchor = idOf(node) ?? this.#anchor;
      this.#endParagraph();
      this.#block(node);
      this.#endParagraph();
      return;
    }
    this.#anchor ??= idOf(node);
    if (name === 'a') this.#link(node);
    else if (name === 'br') this.#break();
    else if (name === 'img') this.#image(node);
    else if (name === FORMULA) this.#line.addMarkdown(textOf(node));
    else if (CODE.has(name)) this.#code(node);
    else this.#marked(node, this.#inCode ? undefined : MARKS.get(name));
  }

  #children({ name, children }: Element): void {
    const isLayout = children.length > 1 && !this.#inCode && LAYOUT.has(name) && children.every(isElement);
    for (const child of children) {
      this.#write(child);
      if (isLayout && child !== children.at(-1)) this.#line.endWord();
    }
  }

  #marked(element: Element, mark: Mark | undefined): void {
    const { marks } = this.#line;
    // Markdown cannot nest a mark in itself, or a link in a link.
    const isNew = mark && !marks.some(({ open }) => open === mark.open);
    if (isNew) marks.push(mark);
    this.#children(element);
    if (isNew) marks.pop();
  }

  #link(element: Element): void {
    const { href } = element.attributes;
    if (href?.includes('#') && !this.#inCode && PLACE_SIGN.test(textOf(element))) return;
    const url = href === undefined || (this.#inHeading && href.startsWith('#')) ? undefined : this.resolve?.(href);
    this.#marked(element, url ? { open: '[', close: `](${url})`, repeats: MOST_BLOCKS_IN_LINK } : undefined);
  }

  #image(image: Element): void {
    const source = !isDecoration(image) && sourceOf(image);
    const url = source && this.resolve?.(source);
    if (url) this.#line.addMarkdown(`![${escaped(collapsed(image.attributes.alt ?? '').trim())}](${url})`);
  }

  #code(element: Element): void {
    const outer = this.#inCode;
    this.#inCode = true;
    this.#children(element);
    this.#inCode = outer;
  }

  /** Two line breaks in a row end a paragraph. */
  #break(): void {
    if (this.#line.break(this.#lineBreak ?? '  \n')) this.#endParagraph();
  }

  #endParagraph(): void {
    if (this.#lineBreak) this.#line.break(this.#lineBreak);
    else this.#add(this.#line.take());
  }

  #add(block: string): void {
    if (block) this.#blocks.push(block);
  }

  #block(element: Element): void {
    const { name } = element;
    if (this.#lineBreak) this.#children(element);
    else if (name === 'pre' || (name === 'table' && unnumber(element))) this.#add(codeBlock(element));
    else if (name === 'table') this.#table(element);
    else if (name === 'hr') this.#add('---');
    else if (name === 'dl') this.#definitions(element);
    else if (name === 'dt' && isLinkTarget(element)) this.#heading(element, this.#termLevel);
    else if (isHeading(element)) this.#heading(element, Number(name[1]));
    else if (this.#indents >= DEEPEST_INDENT) this.#children(element);
    else if (name === 'blockquote') this.#quote(element);
    // A list of whole sections is only their layout.
    else if (name === 'ol' || (name === 'ul' && !find(element, isHeading))) this.#list(element);
    else this.#children(element);
  }

  #oneLine(element: Element, lineBreak: string): string {
    this.#lineBreak = lineBreak;
    this.#children(element);
    this.#lineBreak = undefined;
    return this.#line.take();
  }

  /** In a list or a quote, a heading is a bold line. */
  #heading(element: Element, level: number): void {
    const named = hasId(element) ? element : find(element, hasId);
    const anchor = named ? idOf(named) : (this.#anchor ?? idOfWrapper(element));
    removeAll(element, isPermalink);
    if (this.#indents > 0) {
      this.#marked(element, STRONG);
      return;
    }
    this.#inHeading = true;
    const text = this.#oneLine(element, ' ').replace(/ (#+)$/, ' \\$1');
    this.#inHeading = false;
    if (!text) return;
    this.#level = level;
    this.#blocks = [`${'#'.repeat(Math.min(level, 6))} ${text}`];
    this.sections.push({ level, heading: collapsed(textOf(element)).trim(), anchor, blocks: this.#blocks });
  }

  /** A term that can be linked to, such as a function in a reference, is a heading below the one it stands under. */
  #definitions(list: Element): void {
    const [level, termLevel] = [this.#level, this.#termLevel];
    this.#termLevel = level + 1;
    this.#children(list);
    [this.#level, this.#termLevel] = [level, termLevel];
  }

  /** The blocks of some nodes, for the caller to indent. */
  #nested(nodes: Node[]): string[] {
    const outer = this.#blocks;
    const blocks: string[] = [];
    this.#blocks = blocks;
    this.#indents++;
    for (const node of nodes) this.#write(node);
    this.#endParagraph();
    this.#indents--;
    this.#blocks = outer;
    return blocks;
  }

  #quote({ children }: Element): void {
    const text = this.#nested(children).join('\n\n');
    this.#add(text && `> ${text.replaceAll('\n', '\n> ').replaceAll('\n> \n', '\n>\n')}`);
  }

  #list({ name, attributes, children }: Element): void {
    // What stands between items belongs to the one before, as a list that is put straight into another does.
    const items: Node[][] = [];
    for (const child of children) {
      if (items.length === 0 || (isElement(child) && child.name === 'li')) items.push([child]);
      else items.at(-1)?.push(child);
    }
    let number = /^\d{1,8}$/.test(attributes.start ?? '') ? Number(attributes.start) : 1;
    const lines: string[] = [];
    for (const item of items) {
      const blocks = this.#nested(item);
      if (blocks.length === 0) continue;
      const bullet = name === 'ol' ? `${number++}. ` : '- ';
      const text = blocks.reduce((all, block) => all + (/^(?:-|1\.) /.test(block) ? '\n' : '\n\n') + block);
      lines.push(bullet + text.replace(/\n(?!\n)/g, `\n${' '.repeat(bullet.length)}`));
    }
    this.#add(lines.join('\n'));
  }

  #table(table: Element): void {
    const grid = gridOf(table) ?? [];
    const rows = grid.map((row) => row.map((cell) => (cell ? this.#takeCell(cell) : '')));
    // What is left is the caption and any stray text, or all of a table that only lays out the page.
    this.#children(table);
    this.#endParagraph();
    const filled = rows.filter((row) => row.some(Boolean));
    // A Markdown table always has a head.
    if (filled[0] && hasHeadsAtSide(grid)) filled.unshift(filled[0].map(() => ''));
    const [head, ...body] = filled;
    if (head) this.#add([head, head.map(() => '---'), ...body].map((row) => `| ${row.join(' | ')} |`).join('\n'));
  }

  #takeCell(cell: Element): string {
    const text = this.#oneLine(cell, '<br>');
    cell.children = [];
    return text.replaceAll('|', '\\|');
  }
}
