import { messageOf } from '../model/errors.js';
import { type CrawlRequest, keyOf } from '../model/request.js';
import { chunksOf } from '../page/chunks.js';
import { markdownOfSections } from '../page/markdown/sections.js';
import { readPdf } from '../page/pdf.task.js';
import { type Conversion, type ConversionJob, convertMember, DEFAULT_CHUNK_SIZE, type Forms } from './convert.task.js';

export interface Converted extends Forms {
  /** The gzipped WARC record. It is known to unpack only if some form was asked for. */
  member?: Buffer;
  /** Why the page lacks a form that its type has. */
  fault?: string;
  /** The selector in `content` has matched. */
  hasMatch?: true;
  /** The fault is in the crawl's file, and not in the page. */
  isDamaged?: true;
}

const DAMAGED: Converted = { fault: 'Its WARC file is damaged', isDamaged: true };

/** Makes the forms of a stored response, on the pool. `member` is absent if it could not be read. It never rejects. */
export async function convert(
  request: CrawlRequest,
  member: Buffer | undefined,
  conversion: Conversion,
): Promise<Converted> {
  if (!member) return DAMAGED;
  if (conversion.forms.length === 0) return { member };
  const job = { url: request.url, key: keyOf(request), member, ...conversion };
  const converted: Converted = { member };
  try {
    const { pdf, isDamaged, ...forms } = await convertMember(job);
    if (isDamaged) return DAMAGED;
    Object.assign(converted, forms);
    if (pdf) Object.assign(converted, await formsOfPdf(pdf, job));
  } catch (error) {
    converted.fault = messageOf(error);
  }
  return converted;
}

async function formsOfPdf(body: Buffer, { forms, key, chunkSize }: ConversionJob): Promise<Forms> {
  const { text, sections } = await readPdf({ body });
  return {
    text,
    markdown: markdownOfSections(sections),
    chunks: forms.includes('chunks') ? chunksOf(sections, key, chunkSize ?? DEFAULT_CHUNK_SIZE) : undefined,
  };
}
