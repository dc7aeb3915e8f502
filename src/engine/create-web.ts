import { Client, type Sending, type Surroundings } from '../http/client.js';
import { fetchRobots } from '../http/fetch-robots.js';
import { createRequester, type Requester } from '../http/requester.js';
import type { Hooks } from '../model/definition.js';
import { FetchError, toFailure } from '../model/failure.js';
import { LIMITS } from '../model/limits.js';
import { usesBrowser } from '../model/options.js';
import type { QueuedUrl } from '../model/queued-url.js';
import { mediaTypeOf, typeFilter } from '../page/media-type.js';
import { createReader } from '../page/read.js';
import { screen } from '../page/user-code.js';
import type { CrawlRow } from '../storage/rows.js';
import type { Web } from './web.js';

export interface OpenWeb extends Web {
  close(): Promise<void>;
}

/** The real web, as one crawl sees it. */
export async function createWeb(
  crawl: Pick<CrawlRow, 'settings' | 'trustSeeds'>,
  hooks: Hooks,
  surroundings: Surroundings = {},
): Promise<OpenWeb> {
  const { settings } = crawl;
  const client = new Client(crawl, surroundings);
  const requester = createRequester(client, hooks, settings.maxBodyBytes);
  const renderer = usesBrowser(settings)
    ? await (await import('../render/renderer.js')).Renderer.create(settings, requester)
    : undefined;
  const requesterFor = ({ role }: QueuedUrl): Requester =>
    (role ? renderer?.request : renderer?.requestPage) ?? requester;
  const isWanted = settings.types && typeFilter(settings.types);
  const page: Sending = {
    wantsBody: isWanted && ((status, headers) => status >= 300 || isWanted(mediaTypeOf(headers))),
  };
  const sendingFor = ({ role }: QueuedUrl): Sending => {
    if (role === 'sitemap') return { limit: { bytes: LIMITS.sitemapBytes } };
    return role === 'external' ? { wantsBody: () => false } : page;
  };
  const { shouldFetch } = hooks;

  return {
    fetch: (request, access) =>
      requesterFor(request)(request, access, sendingFor(request)).catch((error: unknown) => {
        if (error instanceof FetchError) return toFailure(error);
        throw error;
      }),
    robots: renderer?.robots ?? ((origin, access) => fetchRobots(requester, origin, access)),
    read: await createReader(settings, hooks),
    screen: shouldFetch && ((request) => screen(shouldFetch, request)),
    async close() {
      await renderer?.close();
      await client.close();
    },
  };
}
