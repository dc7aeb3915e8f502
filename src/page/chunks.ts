import { digest } from '../model/request.js';
import type { Section } from './markdown/sections.js';

/** A piece of a page's Markdown that is small enough to embed. */
export interface TextChunk {
  /** The same for as long as the page has this text under this heading. */
  id: string;
  /** The path of headings to it, outermost first. */
  headings: string[];
  /** The fragment that leads to the nearest of those headings that has one. */
  anchor?: string;
  text: string;
}

/** A heading and its anchor are repeated in each chunk below them, so a page could make them cost gigabytes. */
const LONGEST_LABEL = 300;
const BLOCK_GAP = '\n\n';
/** Where text that is too long is cut, best first: after lines, sentences, words and characters. */
const CUTS = [/(?<=\n)/, /(?<=[.!?…]["'”)]?\s|[。！？])/, /(?<=\s)/, /(?<=.)/su];
/** What each piece of a code block or a table repeats: the fences, or the head. */
const CODE_FRAME = /^((`{3,20}|~{3,20}).*\n)(?<inner>[\s\S]*)\n\2$/;
const TABLE_FRAME = /^(\|.*\n\|[-:| ]+\n)(?<inner>[\s\S]*)$/;

/** No chunk crosses a heading or has more than `size` characters. `pageKey` sets ids apart from those of other pages. */
export function chunksOf(sections: Section[], pageKey: string, size: number): TextChunk[] {
  const path: Section[] = [];
  const repeats = new Map<string, number>();
  return sections.flatMap((section, index) => {
    const { level, blocks } = section;
    while ((path.at(-1)?.level ?? -1) >= level) path.pop();
    if (level > 0) path.push(section);
    const headings = path.map(({ heading }) => heading.slice(0, LONGEST_LABEL).toWellFormed());
    const anchor = path.findLast((outer) => outer.anchor && outer.anchor.length <= LONGEST_LABEL)?.anchor;
    const texts = textsOf(section, size);
    // A heading alone makes no chunk if the chunks after it carry it in their path.
    const isCarried = texts.length > 1 || (sections[index + 1]?.level ?? 0) > level;
    if (level > 0 && texts[0] === blocks[0] && isCarried) texts.shift();
    return texts.map((text) => {
      const identity = digest(`${pageKey}\n${headings.at(-1) ?? ''}\n${text}`);
      const repeat = repeats.get(identity) ?? 0;
      repeats.set(identity, repeat + 1);
      return { id: repeat === 0 ? identity : digest(`${identity} ${repeat}`), headings, anchor, text };
    });
  });
}

function textsOf({ level, blocks }: Section, size: number): string[] {
  const besideHeading = Math.max(size - (blocks[0]?.length ?? 0) - BLOCK_GAP.length, size >> 1);
  const pieces = blocks.flatMap((block, index) =>
    block.length <= size ? block : cutBlock(block, level > 0 && index === 1 ? besideHeading : size),
  );
  return pack(pieces, BLOCK_GAP, size);
}

function cutBlock(block: string, size: number): string[] {
  const frame = CODE_FRAME.exec(block) ?? TABLE_FRAME.exec(block);
  const inner = frame?.groups?.inner ?? block;
  const head = frame?.[1] ?? '';
  const foot = block.slice(head.length + inner.length);
  const room = size - head.length - foot.length;
  const tidy = (pieces: string[]): string[] => pieces.flatMap((piece) => piece.trimEnd() || []);
  return room < size / 2 ? tidy(cutText(block, size)) : tidy(cutText(inner, room)).map((piece) => head + piece + foot);
}

function cutText(text: string, size: number, [cut = '', ...finer]: (RegExp | string)[] = CUTS): string[] {
  if (text.length <= size) return [text];
  const pieces = text.split(cut).flatMap((piece) => cutText(piece, size, finer));
  return pack(pieces, '', size);
}

/**
 * Joins pieces into texts of at most `size`. Filling each to the brim would let one added word move every later cut. So
 * of the places in its second half, a text ends before the piece with the lowest hash, and cuts stay where they were.
 */
function pack(pieces: string[], gap: string, size: number): string[] {
  const texts: string[] = [];
  for (let start = 0; start < pieces.length; ) {
    let end = start + 1;
    let length = pieces[start]?.length ?? 0;
    let best: { end: number; rank: number } | undefined;
    for (let next = pieces[end]; next !== undefined; next = pieces[++end]) {
      const rank = length < size / 2 ? Infinity : rankOf(next);
      if (rank <= (best?.rank ?? Infinity)) best = { end, rank };
      length += gap.length + next.length;
      if (length > size) break;
    }
    if (best && end < pieces.length) end = best.end;
    texts.push(pieces.slice(start, end).join(gap));
    start = end;
  }
  return texts;
}

/** FNV-1a of a piece's start. */
function rankOf(piece: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < piece.length && i < 64; i++) hash = Math.imul(hash ^ piece.charCodeAt(i), 0x01000193);
  return hash;
}
