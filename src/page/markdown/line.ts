/** What stands before and after a stretch of text: emphasis, or the two halves of a link. */
export interface Mark {
  open: string;
  close: string;
  /** In how many more blocks it may be repeated. */
  repeats?: number;
}

const NO_MARK: Mark = { open: '', close: '' };

/** What Markdown would read as markup anywhere in a line. An underscore inside a word is none. */
const MARKUP = /[\\`*[\]]|<(?=[a-z/!?]|$)|&(?=#?\w+;)|~(?=~|$)|(?<=^|~)~|(?<![a-z\d])_|_(?![a-z\d])/gi;
const MAY_BE_MARKUP = /[\\`*[\]<&~_]/;
/** What it would read as markup at the start of one. */
const BLOCK_MARKUP = /^(?:(?=>|#{1,6}(?: |$)|[-+](?: |$)|[-=|:][-=|: ]*$|\|)|\d{1,9}(?=[.)](?: |$)))/;
const NUMBER = /^\d{1,9}$/;
/**
 * Markdown reads no emphasis that has a letter on its outer side and punctuation on its inner. These are matched against
 * the marks between two texts, with `a` for a letter beside them and `.` for anything else.
 */
const CANNOT_OPEN = /^a(?:\*+[^a*]|~~[^a])/;
const CANNOT_CLOSE = /(?:[^a*]\*+|[^a]~~)a$/;
const LETTER = /[\p{L}\p{N}]/u;
const STARTS_WORD = /^[\p{L}\p{N}\p{Sc}]/u;
const UNTIDY_SPACE = /[\t\n\f\r\u00a0]| {2}/;
const SPACES = /[ \t\n\f\r\u00a0]+/g;

export const escaped = (text: string): string => (MAY_BE_MARKUP.test(text) ? text.replace(MARKUP, '\\$&') : text);

export const collapsed = (text: string): string => (UNTIDY_SPACE.test(text) ? text.replace(SPACES, ' ') : text);

const sideOf = (text: string): string => (LETTER.test(text.charAt(0)) ? 'a' : '.');

const isEmphasis = (mark: Mark | undefined): boolean => /^[*~]/.test(mark?.open ?? '');

/** A run of backticks that is longer than any in the code. */
export function fenceFor(code: string, shortest: number): string {
  const runs = code.match(/`+/g) ?? [];
  return '`'.repeat(runs.reduce((length: number, run: string) => Math.max(length, run.length + 1), shortest));
}

/**
 * Builds the text of one paragraph, heading or cell after another. A mark is written only when text comes for it. So
 * it always touches its text, and one that HTML puts around several blocks is repeated inside each of them.
 */
export class InlineText {
  /** The marks of the elements that are open, outermost first. */
  readonly marks: Mark[] = [];
  /** The marks that are open in the text so far, each with the `index` of the piece that opened it. */
  readonly #written: { mark: Mark; close: string; index: number }[] = [];
  #pieces: string[] = [];
  /** Code that waits for its backticks, since more of it may follow. */
  #code = '';
  /** The space or line break that is due if more text follows. */
  #gap = '';
  /** The last character that was added, marks aside. */
  #last = '';
  /** The line so far, if that is a number, which the next text could turn into that of a list. */
  #lineStart = '';
  #endsWord = false;

  get isEmpty(): boolean {
    return this.#pieces.length === 0 && !this.#code;
  }

  /** Adds a page's text, with its white space collapsed. Returns whether there was more than white space. */
  add(raw: string, isCode: boolean): boolean {
    const spaced = collapsed(raw);
    const text = spaced.trim();
    if (spaced && (!text || spaced[0] !== text[0])) this.space();
    if (!text) return false;
    if (this.#endsWord && (this.#code || LETTER.test(this.#last)) && STARTS_WORD.test(text)) this.space();
    if (isCode) this.#addCode(text);
    else this.#addText(escaped(text));
    this.#endsWord = false;
    if (spaced.at(-1) !== text.at(-1)) this.space();
    return true;
  }

  addMarkdown(markdown: string): void {
    this.#prepare(markdown);
    this.#pieces.push(markdown);
    this.#last = markdown.slice(-1);
  }

  space(): void {
    this.#gap ||= ' ';
  }

  /** Asks for a space, if without one two words would run together. */
  endWord(): void {
    this.#endsWord = true;
  }

  /** Starts a new line with `gap`, if text stands on both sides. Returns whether one was due already. */
  break(gap: string): boolean {
    const isRepeated = this.#gap === gap;
    this.#gap = gap;
    return isRepeated;
  }

  /** Returns the text so far, and starts afresh. */
  take(): string {
    for (const [depth, { mark }] of this.#written.entries()) {
      if (mark.repeats && --mark.repeats === 0 && this.marks[depth] === mark) this.marks[depth] = NO_MARK;
    }
    this.#closeFrom(0);
    const text = this.#pieces.join('');
    this.#pieces = [];
    this.#gap = '';
    return text;
  }

  #addText(text: string): void {
    const startsLine = this.isEmpty || this.#gap.includes('\n');
    const before = startsLine || this.#gap ? '' : this.#lineStart;
    const line = startsLine || before ? (before + text).replace(BLOCK_MARKUP, '$&\\') : text;
    this.addMarkdown(line.slice(before.length));
    if (startsLine && NUMBER.test(line)) this.#lineStart = line;
  }

  #addCode(code: string): void {
    const continues = this.#code && this.#gap.length < 2 && this.#sharedMarks() === this.#written.length;
    if (continues && this.marks.length === this.#written.length) this.#code += this.#gap;
    else this.#prepare('`');
    this.#gap = '';
    this.#code += code;
    this.#last = '`';
  }

  /** Closes the marks that have ended, and writes the gap and the marks that begin before `next`. */
  #prepare(next: string): void {
    const shared = this.#sharedMarks();
    this.#lineStart = '';
    if (!this.#gap && !this.isEmpty) this.#dropUnreadableMarks(shared, next);
    this.#closeFrom(shared);
    // An exclamation mark would make an image of the link after it.
    if (this.#last === '!' && this.marks.slice(shared).some(({ open }) => open === '[')) this.space();
    if (this.#gap && !this.isEmpty) this.#pieces.push(this.#gap);
    this.#gap = '';
    for (let i = shared; i < this.marks.length; i++) {
      const mark = this.marks[i] as Mark;
      this.#written.push({ mark, close: mark.close, index: this.#pieces.push(mark.open) - 1 });
    }
  }

  /** Emphasis that Markdown would not read here would leave its asterisks in the text. */
  #dropUnreadableMarks(shared: number, next: string): void {
    const [ending, beginning] = [this.#written.slice(shared), this.marks.slice(shared)];
    if (ending.length + beginning.length === 0) return;
    const closes = ending.reduceRight((all, { close }) => all + close.slice(-2), '');
    const opens = beginning.reduce((all, { open }) => all + open, '');
    const joint = sideOf(this.#last) + closes + opens + sideOf(next);
    const [cannotClose, cannotOpen] = [CANNOT_CLOSE.test(joint), CANNOT_OPEN.test(joint)];
    for (const written of cannotClose ? ending.filter(({ mark }) => isEmphasis(mark)) : []) {
      this.#pieces[written.index] = written.close = '';
    }
    for (let i = shared; cannotOpen && isEmphasis(this.marks[i]); i++) this.marks[i] = NO_MARK;
  }

  #sharedMarks(): number {
    let count = 0;
    while (count < this.#written.length && this.#written[count]?.mark === this.marks[count]) count++;
    return count;
  }

  #closeFrom(depth: number): void {
    if (this.#code) {
      const fence = fenceFor(this.#code, 1);
      const padding = fence.length > 1 ? ' ' : '';
      this.#pieces.push(fence + padding + this.#code + padding + fence);
      this.#code = '';
    }
    while (this.#written.length > depth) this.#pieces.push(this.#written.pop()?.close ?? '');
  }
}
