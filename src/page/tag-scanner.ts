import { decodeHTMLAttribute } from 'entities/decode';
import {
  ATTRIBUTE,
  ATTRIBUTES,
  after,
  BEFORE_ATTRIBUTE,
  CAPTURED_VALUE,
  COMMENT,
  END_OF_NAME,
  endOfRawText,
  MOST_ATTRIBUTES,
  RAW_TEXT,
  SPACE,
  TAG_NAME,
} from './html-syntax.js';

/** A start tag. */
export class Tag {
  static readonly #finders = new Map<string, RegExp>();
  /** The content of an element that holds no markup, such as `script`, `style` or `title`, as it is written. */
  rawText?: string;

  constructor(
    /** In lower case. */
    readonly name: string,
    private readonly attributes: string,
    /** The offset after its `>`. */
    readonly end: number,
    /** It stands inside `svg` or `math`. */
    readonly isForeign: boolean,
  ) {}

  /** The value of an attribute, with its entities decoded. Of one that stands twice, the first counts. */
  get(name: string): string | undefined {
    const value = this.#ifFirst(name) ?? this.#search(name);
    return value?.includes('&') ? decodeHTMLAttribute(value) : value;
  }

  /** Most links start as `<a href="`, which is quicker to see than to search for. */
  #ifFirst(name: string): string | undefined {
    const { attributes } = this;
    const start = name.length + ' ="'.length;
    const isFirst = attributes[start - 1] === '"' && attributes[start - 2] === '=' && attributes.startsWith(name, 1);
    return isFirst ? attributes.slice(start, attributes.indexOf('"', start)) : undefined;
  }

  #search(name: string): string | undefined {
    const match = this.attributes ? Tag.#finderOf(name).exec(this.attributes) : undefined;
    return match?.[1] ? (match[2] ?? match[3] ?? match[4] ?? '') : undefined;
  }

  static #finderOf(name: string): RegExp {
    let finder = Tag.#finders.get(name);
    if (!finder) {
      const wanted = `${name}(?![^${SPACE}/>=])`;
      const others = `(?:${BEFORE_ATTRIBUTE}(?!${wanted})${ATTRIBUTE}){0,${MOST_ATTRIBUTES}}`;
      finder = new RegExp(`^${others}(?:${BEFORE_ATTRIBUTE}(${wanted})${CAPTURED_VALUE})?`, 'i');
      Tag.#finders.set(name, finder);
    }
    return finder;
  }
}

const LONGEST_SEARCH = 1000;

/** Looks no further than the first `>`. If that is inside quotes, or far off, the hint may come after it. */
const hinted = ({ source }: RegExp): string =>
  `[^>]{0,${LONGEST_SEARCH}}?(?:${source}|=[${SPACE}]*(?:"[^">]*|'[^'>]*)>)|[^>]{${LONGEST_SEARCH}}`;

/** Finds the start tags that a browser would find, with no tree. One regular expression skips all between them. */
export class TagScanner {
  readonly #names?: Set<string>;
  readonly #next: RegExp;

  /**
   * Without names, it finds every start tag. With a `hint`, which has no groups, it also finds every tag in whose
   * attributes that is found, and some others.
   */
  constructor(names: string[] = [], hint = names.length > 0 ? undefined : /(?:)/) {
    this.#names = hint ? undefined : new Set(names);
    const named = `(?:${[...names, ...RAW_TEXT, 'svg', 'math', '/svg', '/math'].join('|')})${END_OF_NAME}`;
    const stop = hint ? `${named}|${TAG_NAME}${END_OF_NAME}(?=${hinted(hint)})` : named;
    const cdata = '!\\[CDATA\\[';
    const skipped = `<(?!${stop}|${cdata})(?:/?${TAG_NAME}${ATTRIBUTES}|${COMMENT}|)[^<]*`;
    const found = `<(?:(${stop})(${ATTRIBUTES})(${BEFORE_ATTRIBUTE}>)?|(${cdata}))`;
    this.#next = new RegExp(`[^<]*(?:${skipped}){0,100}(?:${found})?`, 'iy');
  }

  scan(html: string, isXml: boolean, onTag: (tag: Tag) => void): void {
    const next = this.#next;
    let foreignDepth = 0;
    for (let position = 0; position < html.length; ) {
      next.lastIndex = position;
      const match = next.exec(html);
      position = next.lastIndex;
      // In HTML, a CDATA section is a comment that ends at the first `>`.
      if (match?.[4]) position = after(html, isXml || foreignDepth > 0 ? ']]>' : '>', position);
      const closing = match?.[3];
      if (!closing) continue;
      const name = match[1]?.toLowerCase() ?? '';
      if (name[0] === '/') {
        if (foreignDepth > 0) foreignDepth--;
        continue;
      }
      const tag = new Tag(name, match[2] ?? '', position, foreignDepth > 0);
      const startsForeign = name === 'svg' || name === 'math';
      const isEmpty = (isXml || tag.isForeign || startsForeign) && closing.endsWith('/>');
      if (startsForeign && !isEmpty) foreignDepth++;
      if (RAW_TEXT.has(name) && !isEmpty && !(tag.isForeign && name === 'title')) {
        position = endOfRawText(html, position, name);
        tag.rawText = html.slice(tag.end, position);
      }
      if (this.#names?.has(name) ?? true) onTag(tag);
    }
  }
}
