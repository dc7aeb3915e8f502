import type { Handler, Hooks, Link, VisitContext } from '../model/definition.js';
import { InputError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { type Settings, usesBrowser } from '../model/options.js';
import type { QueuedUrl } from '../model/queued-url.js';
import type { Outlinks, Reading } from '../model/reading.js';
import type { Reply } from '../model/reply.js';
import { type CrawlRequest, isTooLong, type Json, keyOf, toJson, toRequest } from '../model/request.js';
import { Rules } from '../policy/rules.js';
import type { Parsed } from './examine.js';
import { type HookContext, withPageContext } from './hook-context.js';
import { LinkResolver } from './links.js';
import { runUserCode } from './user-code.js';

type Visited = Pick<Reading, 'outlinks' | 'data' | 'failure'>;

/** Runs the user's handler and `next` hook on a fetched page. */
export type Visitor = (request: QueuedUrl, reply: Reply, parsed: Parsed) => Promise<Visited>;

export function createVisitor(settings: Settings, hooks: Hooks): Visitor {
  const rules = new Rules(settings);

  async function run(request: QueuedUrl, seen: HookContext, { outlinks = {}, base }: Parsed): Promise<Visited> {
    const data: Json[] = [];
    const enqueued: CrawlRequest[] = [];
    let dataBytes = 0;
    const resolver = new LinkResolver(request.url, base, seen.page.linkEncoding, usesBrowser(settings));
    const actions: Pick<VisitContext, 'enqueue' | 'emit'> = {
      enqueue(links) {
        for (const request of toRequests([links].flat(), resolver)) enqueued.push(request);
        if (enqueued.length > LIMITS.linksPerPage)
          throw new InputError(`A page can enqueue ${LIMITS.linksPerPage} requests at most`);
      },
      emit(value) {
        const json = toJson(value, 'The emitted data', LIMITS.dataBytes);
        dataBytes += Buffer.byteLength(json);
        if (dataBytes > LIMITS.dataBytes)
          throw new InputError(`The emitted data is larger than ${LIMITS.dataBytes} bytes of JSON`);
        data.push(JSON.parse(json));
      },
    };
    const context = Object.assign(seen, actions);
    await handlerFor(hooks, request.type)?.(context);
    const chosen = hooks.next
      ? await askNext(hooks.next, context, { request, outlinks, resolver }, enqueued)
      : { enqueued };
    // Copies, since a handler may keep `emit` and `enqueue` and call them after it has returned.
    return {
      outlinks: { ...outlinks, ...chosen, enqueued: chosen.enqueued.length > 0 ? [...chosen.enqueued] : undefined },
      data: data.length > 0 ? [...data] : undefined,
    };
  }

  /** An automatic link that comes back unchanged stays one. Any other request counts as enqueued. */
  async function askNext(
    next: NonNullable<Hooks['next']>,
    context: VisitContext,
    { request, outlinks, resolver }: { request: QueuedUrl; outlinks: Outlinks; resolver: LinkResolver },
    enqueued: CrawlRequest[],
  ): Promise<{ enqueued: CrawlRequest[]; dropped: string[] }> {
    const scope = rules.scopeOf(request);
    const taken = new Set(enqueued.map(keyOf));
    const inScope = outlinks.unfollowed ? [] : (outlinks.links ?? []).filter((url) => !rules.refusal(url, scope));
    const automatic = inScope.filter((url) => !taken.has(url));
    const answer = await next([...enqueued, ...automatic.map((url) => ({ url }))], context);
    if (!Array.isArray(answer)) throw new InputError('next must return the list of requests to add');
    const dropped = new Set(inScope);
    const isAutomatic = (request: CrawlRequest): boolean =>
      Object.keys(request).length === 1 && !taken.has(request.url) && dropped.delete(request.url);
    return { enqueued: toRequests(answer, resolver).filter((request) => !isAutomatic(request)), dropped: [...dropped] };
  }

  return (request, reply, parsed) =>
    withPageContext(request, reply, parsed, async (seen) => {
      // The wait for a thread is no part of the handler's time.
      if (handlerFor(hooks, request.type)) await seen.page.readIfPdf();
      return runUserCode(() => run(request, seen, parsed));
    });
}

function handlerFor({ visit }: Hooks, type: string | undefined): Handler | undefined {
  if (typeof visit !== 'object') return visit;
  return type !== undefined && Object.hasOwn(visit, type) ? visit[type] : visit.default;
}

function toRequests(links: Link[], resolver: LinkResolver): CrawlRequest[] {
  return links.flatMap((link) => {
    const given = typeof link === 'object' && link !== null ? link : { url: link };
    if (!('url' in given)) throw new InputError('A request is a URL, or an object with a "url"');
    const url = given.url == null ? undefined : resolver.resolve(String(given.url));
    return url && !isTooLong(url) ? toRequest({ ...given, url }) : [];
  });
}
