import type { PoliteAccess } from '../http/access.js';
import type { Sending, Surroundings } from '../http/client.js';
import { Client } from '../http/client.js';
import { fetchRobots } from '../http/fetch-robots.js';
import type { Requester } from '../http/requester.js';
import { createRequester } from '../http/requester.js';
import type { Hooks, Send } from '../model/definition.js';
import { messageOf } from '../model/errors.js';
import type { Failure } from '../model/failure.js';
import { FetchError, toFailure } from '../model/failure.js';
import { LIMITS } from '../model/limits.js';
import type { Settings } from '../model/options.js';
import { usesBrowser } from '../model/options.js';
import { hasCode } from '../model/program.js';
import type { QueuedUrl } from '../model/queued-url.js';
import type { Reading } from '../model/reading.js';
import type { Reply } from '../model/reply.js';
import { requestOf, toRequest } from '../model/request.js';
import { createClassifier } from '../page/classify.js';
import { mediaTypeOf, typeFilter } from '../page/media-type.js';
import { handOver } from '../page/pool-message.js';
import { createReader } from '../page/read.js';
import { signOutLinks } from '../page/sign-out.js';
import { runUserCode, screen } from '../page/user-code.js';
import { isSilence } from '../policy/likeness.js';
import { isServerTrouble, statusLine } from '../policy/retries.js';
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
  const { shouldFetch, login } = hooks;
  const client = new Client(crawl, surroundings);
  const requester = createRequester(client, hooks, settings.maxBodyBytes);
  const renderer = usesBrowser(settings)
    ? await (await import('../render/renderer.js')).Renderer.create(settings, requester, hooks)
    : undefined;
  const read = await createReader(settings, hooks);
  const sendings = sendingsFor(settings);
  const hasCredentials = (url: string, access: PoliteAccess): boolean =>
    login !== undefined || client.hasCredentials(url, access);

  return {
    fetch: (request, access) => requester(request, access, sendings[request.role ?? 'page']).catch(asFailure),
    render:
      renderer &&
      (async (request, reply, ...rest) =>
        request.role && request.role !== 'unlinked'
          ? reply
          : renderer.render(request, reply, ...rest).catch(asFailure)),
    robots: (origin, access) => fetchRobots(requester, origin, access),
    async read(request, reply, access) {
      const isSignedIn = hasCredentials(request.url, access);
      if (reply.body && !isSignedIn && !renderer && !hasCode(hooks)) handOver(reply.body);
      const reading = await read(request, reply).catch(asUnreadable);
      const signOut = isSignedIn && signOutLinks(request.url, reply, reading.outlinks?.links);
      return signOut ? { ...reading, outlinks: { ...reading.outlinks, signOut } } : reading;
    },
    async hasSameContent(url, before, after) {
      const { compareContent } = await import('../page/same-content.task.js');
      return compareContent({ url, before, after }).then(
        ({ isSame }) => isSame,
        () => false,
      );
    },
    hasCredentials,
    screen: shouldFetch && ((request) => screen(shouldFetch, request)),
    classify: hooks.classify && createClassifier(hooks),
    login: login && ((origin, access) => logIn(login, requester, origin, access)),
    async close() {
      await renderer?.close();
      await client.close();
    },
  };
}

/** Which bodies are downloaded, by the request's role. */
function sendingsFor({ types }: Settings): Record<NonNullable<QueuedUrl['role']> | 'page', Sending> {
  const isWanted = types && typeFilter(types);
  const page: Sending = {
    wantsBody: isWanted && ((status, headers) => status >= 300 || isWanted(mediaTypeOf(headers))),
  };
  return {
    page,
    unlinked: page,
    sitemap: { limit: { bytes: LIMITS.sitemapBytes } },
    external: { wantsBody: () => false },
    asset: { wantsBody: (status, headers) => status < 300 && mediaTypeOf(headers).essence === 'text/css' },
  };
}

function asFailure(error: unknown): Failure {
  if (error instanceof FetchError) return toFailure(error);
  throw error;
}

/** One page's fault costs only that page. */
function asUnreadable(error: unknown): Reading {
  return { facts: {}, failure: { reason: 'unreadable', message: messageOf(error).slice(0, 300), retry: true } };
}

async function logIn(
  login: NonNullable<Hooks['login']>,
  requester: Requester,
  origin: string,
  access: PoliteAccess,
): Promise<Failure | undefined> {
  let silence: Failure | undefined;
  const send: Send = async (given, { proxy } = {}) => {
    const request = toRequest(requestOf(given), `${origin}/`);
    const ask = (own: PoliteAccess): Promise<Reply> => requester(request, own, { proxy });
    const reply = await access
      .politely(request.url, access.signal, ask, { ignoreRobots: true })
      .catch((error: unknown) => {
        if (error instanceof FetchError && isSilence(error)) silence = toFailure(error);
        throw error;
      });
    const { status = 0, headers = {}, body } = reply ?? {};
    if (isServerTrouble(status)) silence = { reason: 'connection', message: `The login answers ${statusLine(status)}` };
    return { status, headers, body };
  };
  const outcome = await runUserCode(async () => void (await login({ send, origin })));
  // A site that is away has not refused the password.
  return outcome && (silence ?? { reason: 'logged-out', message: `login failed: ${outcome.failure.message}` });
}
