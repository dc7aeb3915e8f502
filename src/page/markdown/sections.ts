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

const FENCE = /^(?:`{3,}|~{3,})/;
const HEADING = /^(#{1,6}) (.+)/;

/** The sections of a document that is plain text or Markdown already. */
export function sectionsOfText(text: string): Section[] {
  const sections: Section[] = [{ level: 0, heading: '', blocks: [] }];
  let lines: string[] = [];
  let fence: string | undefined;
  function endBlock(): void {
    if (lines.length > 0) sections.at(-1)?.blocks.push(lines.join('\n'));
    [lines, fence] = [[], undefined];
  }
  for (const line of text.split(/\r\n?|\n/)) {
    if (fence) {
      lines.push(line);
      if (line.startsWith(fence)) endBlock();
      continue;
    }
    const [, hashes, heading = ''] = HEADING.exec(line) ?? [];
    if (hashes || FENCE.test(line) || !line.trim()) endBlock();
    if (hashes) sections.push({ level: hashes.length, heading: heading.trim(), blocks: [line] });
    else if (line.trim()) lines.push(line);
    fence = FENCE.exec(line)?.[0];
  }
  endBlock();
  return sections.filter(({ blocks }) => blocks.length > 0);
}

export const markdownOfSections = (sections: Section[]): string =>
  sections.flatMap(({ blocks }) => blocks).join('\n\n');
