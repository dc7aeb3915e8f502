// A PDF only says where its text is drawn. Paragraphs and headings are told from the gaps and the sizes of type.
import { escaped } from './markdown/line.js';
import type { Section } from './markdown/sections.js';

/** A run of text in one font, as pdf.js gives it. */
interface TextRun {
  str: string;
  hasEOL: boolean;
  /** The matrix that scales and places it. */
  transform: number[];
}

export interface PdfLine {
  text: string;
  /** Of the type of its longest run, in whole points. */
  size: number;
  /** From the foot of the page. */
  y: number;
}

/** In sizes of type. Lines that are further apart than this are in different paragraphs. */
const PARAGRAPH_GAP = 1.6;
/** How much larger than the body a heading is set, at least. */
const HEADING_SCALE = 1.12;
const LONGEST_HEADING = 200;
const RUNNING_FROM_PAGES = 3;
const BULLET = /^[•◦▪‣●■]\s*/;

export function linesOf(runs: TextRun[]): PdfLine[] {
  const lines: PdfLine[] = [];
  let line = { text: '', size: 0, y: 0 };
  let longest = 0;
  for (const [index, { str, hasEOL, transform }] of runs.entries()) {
    const [, , skew = 0, height = 0, , y = 0] = transform;
    const length = str.trim().length;
    line.text += str;
    if (length > longest) [longest, line.size, line.y] = [length, Math.round(Math.hypot(skew, height)), y];
    if (!hasEOL && index < runs.length - 1) continue;
    if (longest > 0) lines.push({ ...line, text: line.text.replace(/[\s\p{Cc}]+/gu, ' ').trim() });
    [line, longest] = [{ text: '', size: 0, y: 0 }, 0];
  }
  return lines;
}

/** A section's anchor is the fragment that opens the PDF at the page of its heading. */
export function sectionsOfLines(pages: PdfLine[][]): Section[] {
  const sizes = headingSizesOf(pages.flat());
  const sections: Section[] = [{ level: 0, heading: '', blocks: [] }];
  const running = runningLinesOf(pages);
  for (const [index, lines] of pages.entries()) {
    const kept = lines.filter((line) => !running.has(line) || sizes.includes(line.size));
    for (const { text, size } of paragraphsOf(kept)) {
      const level = text.length <= LONGEST_HEADING && /\p{L}/u.test(text) ? Math.min(sizes.indexOf(size) + 1, 6) : 0;
      if (level > 0) sections.push({ level, heading: text, anchor: `page=${index + 1}`, blocks: [] });
      const plain = escaped(text).replace(/^[#>|]/, '\\$&');
      sections.at(-1)?.blocks.push(level > 0 ? `${'#'.repeat(level)} ${plain}` : plain.replace(BULLET, '- '));
    }
  }
  return sections.filter(({ blocks }) => blocks.length > 0);
}

/** Headers and footers: first and last lines that several pages have in one place, alike but for the page's number. */
function runningLinesOf(pages: PdfLine[][]): Set<PdfLine> {
  const alike = new Map<string, PdfLine[]>();
  for (const [page, lines] of pages.entries()) {
    for (const line of lines.length > 1 ? [lines[0], lines.at(-1)] : []) {
      if (!line || line.text.length > LONGEST_HEADING) continue;
      const { text, y } = line;
      const renumbered = [...text.matchAll(/\d+/g)].map(
        ({ 0: digits, index }) =>
          `${text.slice(0, index)}#${Number(digits) - page}${text.slice(index + digits.length)}`,
      );
      for (const key of [text, ...renumbered].map((form) => `${Math.round(y)} ${form}`)) {
        alike.get(key)?.push(line) ?? alike.set(key, [line]);
      }
    }
  }
  return new Set([...alike.values()].filter((lines) => lines.length >= RUNNING_FROM_PAGES).flat());
}

/** Largest first. The body is in the size that most of the text has. */
function headingSizesOf(lines: PdfLine[]): number[] {
  const lengths = new Map<number, number>();
  for (const { text, size } of lines) lengths.set(size, (lengths.get(size) ?? 0) + text.length);
  const [bodySize = 0] = [...lengths].sort(([, a], [, b]) => b - a)[0] ?? [];
  return [...lengths.keys()].filter((size) => size >= bodySize * HEADING_SCALE).sort((a, b) => b - a);
}

function paragraphsOf(lines: PdfLine[]): PdfLine[] {
  const paragraphs: PdfLine[] = [];
  for (const { text, size, y } of lines) {
    const open = paragraphs.at(-1);
    if (open?.size !== size || Math.abs(open.y - y) > size * PARAGRAPH_GAP || BULLET.test(text)) {
      paragraphs.push({ text, size, y });
      continue;
    }
    const isHyphenated = /\p{Ll}-$/u.test(open.text.slice(-2)) && /^\p{Ll}/u.test(text);
    open.text = isHyphenated ? open.text.slice(0, -1) + text : `${open.text} ${text}`;
    open.y = y;
  }
  return paragraphs;
}
