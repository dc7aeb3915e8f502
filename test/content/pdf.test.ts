import { expect, test } from 'vitest';
import { readPdf } from '../../src/page/pdf.task.js';
import { pdfOf } from '../results/support.js';
import { crawled } from '../support/run.js';
import { serve } from '../support/site.js';

const PEARS = pdfOf([
  ['Pears', 20, 0],
  ['They ripen in September, and keep until the frost.', 12, 40],
]);
const asPdf = (body: Buffer) => ({ headers: { 'content-type': 'application/pdf' }, body });

test('a handler gets the text of a PDF, and none of one that cannot be read', async () => {
  const site = await serve({ '/': asPdf(PEARS), '/cut': asPdf(PEARS.subarray(0, 60)) });
  const { at } = await crawled({
    seeds: [site.url, `${site.url}cut`],
    visit: ({ page, emit }) => emit([page.text.slice(0, 10), page.markdown.slice(0, 13)]),
  });
  expect([at('/').data, at('/cut').data]).toEqual([[['Pears\nThey', '# Pears\n\nThey']], [['', '']]]);
});

test('a PDF is not given in part when the characters of one font are unknown', async () => {
  const japanese = `/J << /Type /Font /Subtype /Type0 /BaseFont /Ryumin-Light /Encoding /90ms-RKSJ-H /DescendantFonts [
    << /Type /Font /Subtype /CIDFontType0 /BaseFont /Ryumin-Light /FontDescriptor << /FontName /Ryumin-Light /Flags 6 >>
       /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >> ] >> /F <<`;
  const source = PEARS.toString('latin1').replace('/F <<', japanese).replace('/F 20', '/J 20');
  await expect(readPdf({ body: Buffer.from(source, 'latin1') })).rejects.toThrow(/90ms-RKSJ-H/);
});
