/** A heading, and what follows it up to the next one. */
export interface Section {
  /** 1 for an `h1`, and 0 for what comes before the first heading. A definition is one below its heading. */
  level: number;
  /** As plain text. */
  heading: string;
  /** The fragment that leads to the heading. */
  anchor?: string;
  /** In Markdown: the heading's own line, then each paragraph, list, quote, code block and table. */
  blocks: string[];
}

/** A fenced code block, a heading, or else the lines up to one of those or to an empty one. */
const BLOCK = /^(`{3,}|~{3,}).*(?:\n(?!\1).*)*(?:\n\1.*)?|^(#{1,6}) (.+)|^.*\S.*(?:\n(?!#{1,6} |```|~~~).*\S.*)*/gm;

/** The sections of a document that is plain text or Markdown already. */
export function sectionsOfText(text: string): Section[] {
  const sections: Section[] = [{ level: 0, heading: '', blocks: [] }];
  for (const [block, , hashes, heading = ''] of text.replace(/\r\n?/g, '\n').matchAll(BLOCK)) {
    if (hashes) sections.push({ level: hashes.length, heading: heading.trim(), blocks: [] });
    sections.at(-1)?.blocks.push(block);
  }
  return sections.filter(({ blocks }) => blocks.length > 0);
}
