import type { Hooks } from '../model/definition.js';
import type { Settings } from '../model/options.js';
import type { QueuedUrl } from '../model/queued-url.js';
import type { Reading } from '../model/reading.js';
import type { Reply } from '../model/reply.js';
import { paramDropper } from '../policy/drop-params.js';
import { ResponseContent } from './content.js';
import { contentTypeOf } from './examine.js';
import type { Examiner } from './examiner.js';
import { LinkResolver } from './links.js';
import { readSitemap } from './sitemap.js';
import { createVisitor } from './visit.js';

export type PageReader = (request: QueuedUrl, reply: Reply) => Promise<Reading>;

/** Returns the function that turns a reply into a record's facts, its links, its data and its WARC record. */
export async function createReader(settings: Settings, hooks: Hooks, examiner: Examiner): Promise<PageReader> {
  const visit = hooks.visit || hooks.next ? await createVisitor(settings, hooks) : undefined;

  return async (request, { status, headers, body }): Promise<Reading> => {
    const { url } = request;
    if (request.role === 'sitemap') {
      return status < 300 && body ? readSitemap(url, body, paramDropper(settings.dropParams)) : { facts: {} };
    }
    if (!body) return { facts: { contentType: contentTypeOf(headers) } };
    const { facts, outlinks, base, warc, bodyHash } = await examiner.examine({ url, status, headers, body });
    facts.bodyHash = bodyHash;
    if (!visit || !outlinks) return { facts, outlinks, warc };
    const content = new ResponseContent(headers, body);
    const resolver = new LinkResolver(url, base, content.linkEncoding);
    return { facts, ...(await visit({ request, status, content, facts, outlinks, resolver })), warc };
  };
}
