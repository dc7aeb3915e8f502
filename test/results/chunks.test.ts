import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chunksOf } from '../../src/page/chunks.js';
import { sectionsOfText } from '../../src/page/markdown/sections.js';
import { exportCrawl } from '../../src/results/export/export.js';
import { times } from '../support/site.js';
import { crawlOf } from './support.js';

const chunks = (markdown: string, size: number) => chunksOf(sectionsOfText(markdown), 'page', size);
const texts = (markdown: string, size: number) => chunks(markdown, size).map(({ text }) => text);

test('chunks carry their path of headings, and a heading alone is kept only if none carries it', () => {
  expect(chunks('Intro\n\n# A\n\n## B\n\nb\n\n### C\n\nc\n\n## D', 100)).toMatchObject([
    { headings: [], text: 'Intro' },
    { headings: ['A', 'B'], text: '## B\n\nb' },
    { headings: ['A', 'B', 'C'], text: '### C\n\nc' },
    { headings: ['A', 'D'], text: '## D' },
  ]);
});

test('a long paragraph is cut after sentences, and each piece of code or of a table stands alone', () => {
  const each = (markdown: string, shape: RegExp) => {
    expect(texts(markdown, 100).length).toBeGreaterThan(2);
    for (const text of texts(markdown, 100)) expect(text).toMatch(shape);
  };
  each(times(20, (i) => `Tree ${i} bears fruit.`).join(' '), /^Tree.*fruit\.$/);
  each('木に実がなる。'.repeat(50), /^木.*。$/);
  each(`\`\`\`py\n${times(30, (i) => `  pick(${i})`).join('\n')}\n\`\`\``, /^```py\n( {2}pick\(\d+\)\n)+```$/);
  each(
    `| a | b |\n| --- | --- |\n${times(30, (i) => `| ${i} | x |`).join('\n')}`,
    /^\| a \| b \|\n.*(\n\| \d+ \| x \|)+$/,
  );
});

test('a long heading is not repeated whole in each chunk below it', () => {
  expect(chunks(`# ${'Long '.repeat(5000)}\n\n## B\n\nb`, 2000).at(-1)?.headings[0]).toHaveLength(300);
});

test('no chunk is too long, no two share an id, and no text is lost', () => {
  const piece = fc.constantFrom('pear ', 'Ripe. ', '\n', '\n\n', '🍐'.repeat(40), 'x'.repeat(70), '\n- ');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 80, size: 'max' }), fc.integer({ min: 50, max: 200 }), (pieces, size) => {
      const all = chunks(pieces.join(''), size);
      expect(all.filter(({ text }) => text.length > size || !text.trim() || !text.isWellFormed())).toEqual([]);
      expect(new Set(all.map(({ id }) => id)).size).toBe(all.length);
      expect(
        all
          .map(({ text }) => text)
          .join('')
          .replace(/\s/g, ''),
      ).toBe(pieces.join('').replace(/\s/g, ''));
    }),
    { seed: 15, numRuns: 200 },
  );
});

test('an edit changes only the ids near it, even within one long section', () => {
  const paragraphs = times(200, (i) => `Row ${i} of the orchard has ${i * 7} trees, and is picked in week ${i % 52}.`);
  const ids = (title: string, first: string) =>
    chunks(`# ${title}\n\n## Rows\n\n${[first, ...paragraphs].join('\n\n')}`, 600).map(({ id }) => id);
  const before = ids('Orchard', 'Short.');
  const after = ids(
    'Our orchard',
    'A new paragraph that is a good deal longer than the one that stood here. '.repeat(3),
  );
  expect(before.length).toBeGreaterThan(20);
  expect(after.filter((id) => !before.includes(id)).length).toBeLessThanOrEqual(3);
});

test('an export counts the pages on which the selector in content matched', async () => {
  const source = crawlOf({ '/': '<p>Plain', '/pears': '<h1>Pears</h1>' });
  const matched = async (content?: string) =>
    (await exportCrawl(source, { to: new PassThrough(), format: 'chunks', content })).matched;
  expect([await matched('h1'), await matched('h11'), await matched()]).toEqual([1, 0, undefined]);
});
