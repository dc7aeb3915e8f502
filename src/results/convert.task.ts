import { messageOf } from '../model/errors.js';
import type { Structured } from '../model/record.js';
import type { HeaderMap } from '../model/reply.js';
import { chunksOf, type TextChunk } from '../page/chunks.js';
import type { ResponseContent } from '../page/content.js';
import { isPdf, isText } from '../page/is-text.js';
import { type MarkdownOptions, markdownOf, sectionsOf } from '../page/markdown.js';
import { defineTask } from '../page/pool.js';
import { structuredOf } from '../page/structured.js';
import { contentIn } from './unpack.js';

/** What can be made of a stored response. A page lacks the forms that its type does not have. */
export interface Forms {
  headers?: HeaderMap;
  body?: Buffer;
  html?: string;
  text?: string;
  markdown?: string;
  chunks?: TextChunk[];
  structured?: Structured;
}

export interface Conversion extends MarkdownOptions {
  forms: (keyof Forms)[];
  chunkSize?: number;
}

export interface ConversionJob extends Conversion {
  url: string;
  key: string;
  /** The gzipped WARC record. */
  member: Buffer;
}

interface ConversionOutput extends Forms {
  /** Why a form could not be made. The others are there. */
  fault?: string;
  /** The selector in `content` has matched. */
  hasMatch?: true;
  /** The record does not unpack. */
  isDamaged?: true;
  /** The body of a PDF whose text is wanted. Reading that is a task of its own, with limits. */
  pdf?: Buffer;
}

export const DEFAULT_CHUNK_SIZE = 2000;
const PDF_FORMS = ['text', 'markdown', 'chunks'];

const MAKERS: { [Form in keyof Forms]-?: (content: ResponseContent, job: ConversionJob) => Forms[Form] } = {
  headers: ({ headers }) => headers,
  body: ({ body }) => body,
  html: (content) => (isText(content.mediaType, content.body) ? content.html : undefined),
  text: (content) => (isText(content.mediaType, content.body) ? content.text : undefined),
  markdown: (content, job) => markdownOf(content, job.url, job),
  structured: (content, { url }) => (content.isHtml ? structuredOf(content, url) : undefined),
  chunks(content, job) {
    const sections = sectionsOf(content, job.url, job);
    return sections && chunksOf(sections, job.key, job.chunkSize ?? DEFAULT_CHUNK_SIZE);
  },
};

export const convertMember = defineTask('results/convert', (job: ConversionJob): ConversionOutput => {
  const content = contentIn(job.member);
  if (!content) return { isDamaged: true };
  const output: ConversionOutput = {};
  function onMatch(): void {
    output.hasMatch = true;
  }
  const watched = job.content === undefined ? job : { onMatch, ...job };
  for (const form of job.forms) {
    try {
      if (PDF_FORMS.includes(form) && isPdf(content.mediaType, content.body)) output.pdf = content.body;
      else Object.assign(output, { [form]: MAKERS[form](content, watched) });
    } catch (error) {
      output.fault = messageOf(error);
    }
  }
  return output;
});
