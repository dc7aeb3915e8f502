import type { Section } from './markdown/sections.js';
import { linesOf, type PdfLine, sectionsOfLines } from './pdf-layout.js';
import { defineTask } from './pool.js';

/** A few bytes of PDF can unpack to gigabytes, or draw for ever. */
const PDF_LIMITS = { ms: 30_000, megabytes: 750 };

export interface PdfContent {
  text: string;
  sections: Section[];
}

async function read({ body }: { body: Buffer }): Promise<PdfContent> {
  const { getDocumentProxy } = await import('unpdf');
  let missingTable: string | undefined;
  /** pdf.js asks this for the tables of some East Asian fonts, and would silently leave out their text. */
  class BinaryDataFactory {
    async fetch({ kind, filename }: { kind: string; filename: string }): Promise<never> {
      if (kind === 'cMapUrl') missingTable = filename.replace('.bcmap', '');
      throw new Error(`${filename} is not shipped`);
    }
  }
  // Its warnings would go to stdout, and so into an export.
  const pdf = await getDocumentProxy(new Uint8Array(body), { verbosity: 0, BinaryDataFactory });
  try {
    const pages: PdfLine[][] = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number);
      const { items } = await page.getTextContent();
      pages.push(linesOf(items.filter((item: object) => 'str' in item)));
      page.cleanup();
    }
    if (missingTable)
      throw new Error(`The PDF's text needs the character table ${missingTable}, which it does not carry.`);
    const lines = pages.flat();
    if (lines.length === 0) throw new Error('The PDF holds no text. It may be a scan.');
    return { text: lines.map(({ text }) => text).join('\n'), sections: sectionsOfLines(pages) };
  } finally {
    await pdf.destroy();
  }
}

/** Rejects if the PDF is broken, needs a password, holds no text that can be read, or breaks a limit. */
export const readPdf = defineTask('page/pdf', read, PDF_LIMITS);
