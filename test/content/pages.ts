import { ResponseContent } from '../../src/page/content.js';
import { type MarkdownOptions, markdownOf } from '../../src/page/markdown.js';

export const PAGE_URL = 'https://a.example/docs/page';

export const contentOf = (body: string, type = 'text/html') =>
  new ResponseContent({ 'content-type': type }, Buffer.from(body));

export const convert = (html: string, options?: MarkdownOptions) =>
  markdownOf(contentOf(html), PAGE_URL, options) ?? '';

/** Paragraphs of about 120 characters, no two alike. */
export const paragraphs = (subject: string, count: number) =>
  Array.from(
    { length: count },
    (_, day) =>
      `<p>${subject} is what the keeper wrote about on day ${day}, when the fog lay over the harbour and no boat went out before noon.</p>`,
  ).join('');
