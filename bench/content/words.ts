import { ResponseContent } from '../../src/page/content.js';

export const htmlContent = (body: Buffer): ResponseContent =>
  new ResponseContent({ 'content-type': 'text/html' }, body);

export const tokensOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];

/** The words that a reader sees in Markdown that has no links: not the languages of code, list numbers or tags. */
export function wordsOf(markdown: string): string[] {
  const lines = markdown.replace(/^[ >-]*(?:\d+\. )?(?:`{3,}[\w+#-]*$)?/gm, '');
  return tokensOf(lines.replaceAll('<br>', ' ').replace(/<\/?su[bp]>|[\\*`]/g, ''));
}
