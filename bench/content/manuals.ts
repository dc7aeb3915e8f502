import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { markdownOf } from '../../src/page/markdown.js';
import { type Element, findAll, hasInside, parseTree, removeAll, tagged, textOf } from '../../src/page/tree.js';
import { table } from '../speed/measure.js';
import { MANUALS } from '../speed/nginx.js';
import { htmlContent, wordsOf } from './words.js';

/** The manuals lay out their menus in tables too. */
const isMenu = ({ name, attributes }: Element): boolean =>
  name === 'nav' || /^nav(header|footer)$/.test(attributes.class ?? '');
const lettersOf = (text: string): string => text.replace(/[^\p{L}]/gu, '').toUpperCase();

/** Counts the code blocks and tables of each manual, and those whose whole text is in the Markdown, in order. */
export function checkManuals(): void {
  const row = table('Manual', 'Pages', 'Code blocks', 'Kept', 'Tables', 'Kept');
  for (const [manual, folder] of Object.entries(MANUALS)) {
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.html'));
    const counts = { pre: { all: 0, kept: 0 }, table: { all: 0, kept: 0 } };
    for (const file of files) {
      const content = htmlContent(readFileSync(join(folder, file)));
      const kept = lettersOf(wordsOf(markdownOf(content, 'https://manual.example/', { links: false }) ?? '').join(''));
      const { root } = parseTree(content.html);
      // The JDK hides the captions of its tables.
      removeAll(root, ({ attributes }) => /display: ?none/.test(attributes.style ?? ''));
      for (const [tag, count] of Object.entries(counts)) {
        const parts = findAll(root, (part) => isMenu(part) || (part.name === tag && !hasInside(part, tagged(tag))));
        for (const part of parts.filter((part) => !isMenu(part))) {
          count.all++;
          if (kept.includes(lettersOf(textOf(part)))) count.kept++;
          else console.error(`${manual}: a ${tag} of ${file} differs`);
        }
      }
    }
    row(manual, files.length, counts.pre.all, counts.pre.kept, counts.table.all, counts.table.kept);
  }
}
