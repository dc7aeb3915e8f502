import { ResponseContent } from '../page/content.js';
import { unpackResponse } from '../storage/warc.js';

/** The response in a gzipped WARC record, unless that is damaged. */
export function contentIn(member: Buffer): ResponseContent | undefined {
  try {
    const { headers, body } = unpackResponse(member);
    return new ResponseContent(headers, body);
  } catch {
    return undefined;
  }
}
