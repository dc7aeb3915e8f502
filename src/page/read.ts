import type { Hooks } from '../model/definition.js';
import type { Settings } from '../model/options.js';
import type { QueuedUrl } from '../model/queued-url.js';
import type { Reading } from '../model/reading.js';
import type { Reply } from '../model/reply.js';
import { contentTypeOf } from './examine.js';
import { examine } from './examine.task.js';
import { parseOptionsOf } from './parse-options.js';
import { renderFilter } from './render-filter.js';
import { readSitemap } from './sitemap.js';

export type PageReader = (request: QueuedUrl, reply: Reply) => Promise<Reading>;

/** Returns the function that turns a reply into a record's facts, its links, its data and its WARC record. */
export async function createReader(settings: Settings, hooks: Hooks): Promise<PageReader> {
  const visit = hooks.visit || hooks.next ? (await import('./visit.js')).createVisitor(settings, hooks) : undefined;
  const options = parseOptionsOf(settings);
  const isRendered = settings.renderAuto ? () => true : renderFilter(settings);

  return async (request, reply): Promise<Reading> => {
    const { url } = request;
    const { status, headers, body, compressed } = reply;
    if (request.role === 'sitemap') {
      return status < 300 && body ? readSitemap(url, body, options) : { facts: {} };
    }
    if (!body) return { facts: { contentType: contentTypeOf(headers) } };
    const examined = await examine({ url, status, headers, body, compressed, options });
    const { facts, outlinks, warc, bodyHash } = examined;
    facts.bodyHash = bodyHash;
    const reading: Reading = { facts, outlinks, warc };
    if (!outlinks || request.role) return reading;
    if (examined.isShell && !isRendered(url)) reading.isShell = true;
    // A page whose handler failed leads nowhere.
    return visit ? { ...reading, outlinks: undefined, ...(await visit(request, reply, examined)) } : reading;
  };
}
