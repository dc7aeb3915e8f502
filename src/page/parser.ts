import { decodeHTML, decodeHTMLAttribute, decodeXML } from 'entities/decode';
import {
  ATTRIBUTE_NAME,
  after,
  BEFORE_ATTRIBUTE,
  CAPTURED_VALUE,
  COMMENT,
  endOfRawText,
  RAW_TEXT,
  SPACE,
} from './html-syntax.js';

/** Each element that opens also closes, whatever end tags the page leaves out. */
export interface ParserEvents {
  onopentag(name: string, attributes: Record<string, string>): void;
  ontext(text: string): void;
  onclosetag(name: string): void;
  oncomment?(text: string): void;
  ondoctype?(text: string): void;
}

const VOID = new Set(
  'area base basefont br col embed frame hr img input keygen link meta param source track wbr'.split(' '),
);
/** Inside these parts of `svg` and `math`, HTML goes on. */
const HOLD_HTML = new Set('mi mo mn ms mtext annotation-xml foreignobject desc title'.split(' '));
const CONTROLS = 'select input output button datalist textarea';

/** The start tags on the left end the elements on the right, where one of those is the innermost. */
const IMPLIED_ENDS = new Map(
  Object.entries({
    'address article aside blockquote details div dl fieldset figcaption figure footer form header hr': 'p',
    'main nav ol p pre section table ul': 'p',
    'h1 h2 h3 h4 h5 h6': 'h1 h2 h3 h4 h5 h6 p',
    a: 'a',
    body: 'head',
    li: 'li',
    'dd dt': 'dd dt',
    'rp rt': 'rp rt',
    'thead tbody tfoot': 'thead tbody tfoot tr th td',
    tr: 'tr th td',
    'th td': 'th td',
    option: 'option',
    optgroup: 'optgroup option',
    [CONTROLS]: `${CONTROLS} option optgroup`,
  }).flatMap(([starts, ended]) => starts.split(' ').map((name) => [name, new Set(ended.split(' '))] as const)),
);

const NAME = new RegExp(`[^${SPACE}/>]*`, 'y');
const ATTRIBUTE_OR_END = new RegExp(`${BEFORE_ATTRIBUTE}(?:(${ATTRIBUTE_NAME})${CAPTURED_VALUE}|>|)`, 'y');
const PLAIN_ATTRIBUTE = /[ \n][a-z-]+="[^"&]*"/y;
const OTHER_MARKUP = new RegExp(COMMENT, 'y');
const [SLASH, GREATER_THAN] = [0x2f, 0x3e];

/** What is known of the elements of one name, in one page. */
interface ElementKind {
  name: string;
  isVoid: boolean;
  isRawText: boolean;
  ends?: Set<string>;
  /** Whether its content is `svg` or `math`, if that is not as for its parent. */
  holdsForeign?: boolean;
  openCount: number;
}

/**
 * Reads a page's elements as they are written, in time that grows only with its length. It supplies `tbody` and the usual
 * end tags, but moves nothing as a browser might. Past `deepest`, an element ends its parent.
 *
 * htmlparser2 12 has the same events, but takes 2.3 times as long on the JDK's manual, which doubles the work of making
 * text. Its time also grows with the square of the nesting: 3 s for 450 kB of unclosed tags, against 10 ms here.
 */
export function parseMarkup(markup: string, events: ParserEvents, { isXml = false, deepest = 1000 } = {}): void {
  new Parser(markup, events, isXml, deepest).parse();
}

class Parser {
  readonly #kinds = new Map<string, ElementKind>();
  readonly #open: ElementKind[] = [];
  readonly #foreign: boolean[] = [];
  #position = 0;

  constructor(
    private readonly markup: string,
    private readonly events: ParserEvents,
    private readonly isXml: boolean,
    private readonly deepest: number,
  ) {}

  get #isLikeXml(): boolean {
    return this.isXml || this.#foreign.at(-1) === true;
  }

  parse(): void {
    const { markup } = this;
    let ampersand = -1;
    while (this.#position < markup.length) {
      const start = this.#position;
      const end = startOfMarkup(markup, start, this.isXml);
      if (end > start) {
        if (ampersand < start) ampersand = after(markup, '&', start) - 1;
        const text = markup.slice(start, end);
        this.events.ontext(ampersand >= end ? text : this.isXml ? decodeXML(text) : decodeHTML(text));
      }
      this.#position = end + 1;
      if (end === markup.length) break;
      const first = markup.charCodeAt(end + 1);
      if (startsName(first, this.isXml)) this.#readStartTag();
      else if (first === SLASH && startsName(markup.charCodeAt(end + 2), this.isXml)) this.#readEndTag();
      else this.#readOther();
    }
    while (this.#open.length > 0) this.#close();
  }

  #readStartTag(): void {
    const kind = this.#readName();
    const attributes = {};
    const ending = this.#readAttributes(attributes);
    if (!ending || (kind.name === 'form' && kind.openCount > 0 && !this.isXml)) return;
    const open = this.#open;
    while (kind.ends?.has(open[open.length - 1]?.name ?? '')) this.#close();
    if (kind.name === 'tr' && !this.isXml && open.at(-1)?.name === 'table') this.#begin(this.#kindOf('tbody'), {});
    if (open.length >= this.deepest) this.#close();
    const isEmpty = kind.isVoid || (ending === '/>' && (kind.holdsForeign || this.#isLikeXml));
    const isRawText = kind.isRawText && !this.#isLikeXml;
    this.#begin(kind, attributes);
    if (isEmpty) this.#close();
    else if (isRawText) this.#readRawText(kind.name);
  }

  #readEndTag(): void {
    const start = ++this.#position;
    // Nearly every end tag is that of the innermost element, and is then not worth cutting out.
    const innermost = this.#open[this.#open.length - 1]?.name ?? '';
    if (this.markup.charCodeAt(start + innermost.length) === GREATER_THAN && this.markup.startsWith(innermost, start)) {
      this.#position += innermost.length + 1;
      this.#close();
      return;
    }
    const kind = this.#readName();
    if (!this.#readAttributes()) return;
    if (kind.openCount === 0 && !this.isXml && (kind.name === 'p' || kind.name === 'br')) this.#begin(kind, {});
    for (const count = kind.openCount; count > 0 && kind.openCount === count; ) this.#close();
  }

  #readName(): ElementKind {
    NAME.lastIndex = this.#position;
    NAME.test(this.markup);
    const written = this.markup.slice(this.#position, NAME.lastIndex);
    this.#position = NAME.lastIndex;
    return this.#kinds.get(written) ?? this.#kindOf(this.isXml ? written : written.toLowerCase());
  }

  #kindOf(name: string): ElementKind {
    const kind = this.#kinds.get(name) ?? describe(name, this.isXml);
    this.#kinds.set(name, kind);
    return kind;
  }

  /** Returns how the tag ends, or nothing if the page ends first. */
  #readAttributes(attributes?: Record<string, string>): '>' | '/>' | undefined {
    const { markup } = this;
    while (markup.charCodeAt(this.#position) !== GREATER_THAN) {
      if (attributes && this.#readPlainAttribute(attributes)) continue;
      ATTRIBUTE_OR_END.lastIndex = this.#position;
      const match = ATTRIBUTE_OR_END.exec(markup);
      this.#position = ATTRIBUTE_OR_END.lastIndex;
      if (!match?.[1]) return match?.[0].endsWith('>') ? (match[0].endsWith('/>') ? '/>' : '>') : undefined;
      const name = this.isXml ? match[1] : match[1].toLowerCase();
      if (!attributes || Object.hasOwn(attributes, name)) continue;
      const value = match[2] ?? match[3] ?? match[4] ?? '';
      attributes[name] = value.includes('&') ? (this.isXml ? decodeXML : decodeHTMLAttribute)(value) : value;
    }
    this.#position++;
    return '>';
  }

  /** Nearly all attributes need no change of case and no decoding, and are read sooner without a match's groups. */
  #readPlainAttribute(attributes: Record<string, string>): boolean {
    const { markup } = this;
    PLAIN_ATTRIBUTE.lastIndex = this.#position;
    if (!PLAIN_ATTRIBUTE.test(markup)) return false;
    const equals = markup.indexOf('=', this.#position);
    const name = markup.slice(this.#position + 1, equals);
    this.#position = PLAIN_ATTRIBUTE.lastIndex;
    if (typeof attributes[name] !== 'string') attributes[name] = markup.slice(equals + 2, this.#position - 1);
    return true;
  }

  #readRawText(name: string): void {
    const start = this.#position;
    this.#position = endOfRawText(this.markup, start, name);
    const text = this.markup.slice(start, this.#position);
    if (text) this.events.ontext(name === 'title' || name === 'textarea' ? decodeHTML(text) : text);
  }

  #readOther(): void {
    const { markup, events } = this;
    const start = this.#position;
    if (this.#isLikeXml && markup.startsWith('![CDATA[', start)) {
      this.#position = after(markup, ']]>', start);
      events.ontext(markup.slice(start + '![CDATA['.length, this.#position).replace(/\]\]>$/, ''));
      return;
    }
    OTHER_MARKUP.lastIndex = start;
    const text = OTHER_MARKUP.exec(markup)?.[0] ?? '';
    this.#position += text.length;
    if (text.startsWith('!--')) events.oncomment?.(text.slice('!--'.length).replace(/-{0,2}!?>$/, ''));
    else if (/^!doctype/i.test(text)) events.ondoctype?.(text.slice(0, -1));
  }

  #begin(kind: ElementKind, attributes: Record<string, string>): void {
    this.#open.push(kind);
    kind.openCount++;
    if (kind.holdsForeign !== undefined) this.#foreign.push(kind.holdsForeign);
    this.events.onopentag(kind.name, attributes);
  }

  #close(): void {
    const kind = this.#open.pop();
    if (!kind) return;
    kind.openCount--;
    if (kind.holdsForeign !== undefined) this.#foreign.pop();
    this.events.onclosetag(kind.name);
  }
}

function describe(name: string, isXml: boolean): ElementKind {
  const html = isXml ? '' : name;
  return {
    name,
    isVoid: VOID.has(html),
    isRawText: RAW_TEXT.has(html),
    ends: IMPLIED_ENDS.get(html),
    holdsForeign: html === 'svg' || html === 'math' ? true : HOLD_HTML.has(html) ? false : undefined,
    openCount: 0,
  };
}

/** A letter of ASCII, and in XML also `_` or any other letter. */
const startsName = (code: number, isXml: boolean): boolean =>
  ((code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a) || (isXml && (code === 0x5f || code > 0x7f));

/** The next `<` that is not mere text, or else the end of the page. */
function startOfMarkup(markup: string, from: number, isXml: boolean): number {
  for (let at = markup.indexOf('<', from); at >= 0; at = markup.indexOf('<', at + 1)) {
    const next = markup.charCodeAt(at + 1);
    if (next === SLASH || startsName(next, isXml) || next === 0x21 || next === 0x3f) return at;
  }
  return markup.length;
}
