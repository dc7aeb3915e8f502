import { unpackResponse } from '../storage/warc.js';
import { ResponseContent } from './content.js';
import { markdownOf } from './markdown.js';
import { defineTask } from './pool.js';

function mainContentOf(url: string, member: Buffer): string | undefined {
  const { headers, body } = unpackResponse(member);
  const content = new ResponseContent(headers, body);
  return content.isHtml ? markdownOf(content, url) : undefined;
}

/** Whether two stored bodies of a page, which differ in their bytes, are HTML with the same main content. */
export const compareContent = defineTask(
  'page/same-content',
  ({ url, before, after }: { url: string; before: Buffer; after: Buffer }) => {
    const earlier = mainContentOf(url, before);
    return { isSame: earlier !== undefined && earlier === mainContentOf(url, after) };
  },
);
