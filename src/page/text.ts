import { parseMarkup } from './parser.js';
import { BLOCKS, isStreamedPiece, UNSEEN } from './tags.js';

/** What a reader sees, with a line for each block. */
export function visibleText(html: string): string {
  const lines: string[] = [];
  let line = '';
  let depth = 0;
  let unseenFrom = Infinity;
  let inPre = 0;
  function endLine(): void {
    const text = line.trim();
    if (text) lines.push(text.replace(/[\t\n\f\r ]{2,}|[\t\n\f\r]/g, ' '));
    line = '';
  }
  function separate(name: string): void {
    if (name === 'td' || name === 'th') line += ' ';
    else if (name === 'br' || BLOCKS.has(name)) endLine();
  }
  parseMarkup(html, {
    onopentag(name, attributes) {
      depth++;
      const isHidden = attributes.hidden !== undefined && !isStreamedPiece(attributes);
      if (isHidden || UNSEEN.has(name)) unseenFrom = Math.min(unseenFrom, depth);
      if (name === 'pre') inPre++;
      separate(name);
    },
    ontext(text) {
      if (depth >= unseenFrom) return;
      if (!inPre) line += text;
      else {
        for (const [index, part] of text.split('\n').entries()) {
          if (index > 0) endLine();
          line += part;
        }
      }
    },
    onclosetag(name) {
      if (depth-- === unseenFrom) unseenFrom = Infinity;
      if (name === 'pre') inPre--;
      separate(name);
    },
  });
  endLine();
  return lines.join('\n');
}
