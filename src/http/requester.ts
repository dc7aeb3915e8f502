import type { CrawlResponse, Hooks, Send } from '../model/definition.js';
import { FetchError } from '../model/failure.js';
import { toReply } from '../model/headers.js';
import { LIMITS } from '../model/limits.js';
import type { Reply } from '../model/reply.js';
import { type CrawlRequest, requestOf, toRequest } from '../model/request.js';
import { describeError } from '../page/user-code.js';
import type { Access } from './access.js';
import { tooLarge } from './body.js';
import type { Client, Sending } from './client.js';
import { Deadline } from './deadline.js';
import { ShortageError } from './fetch-error.js';

/** Makes one request. Rejects with a `FetchError`. */
export type Requester = (request: CrawlRequest, access: Access, sending?: Sending) => Promise<Reply>;

/** The client, or the user's requester around it. */
export function createRequester(client: Client, { requester }: Hooks, maxBodyBytes: number): Requester {
  if (!requester) return (request, access, sending) => client.send(request, access, sending);
  return async (request, access, sending = {}) => {
    const limit = sending.limit ?? { bytes: maxBodyBytes };
    const bodiless = new WeakSet<object>();
    const send: Send = async (given, { proxy } = {}) => {
      const wanted = toRequest(requestOf(given), request.url);
      // Another URL, such as a login form, is for the requester itself, whatever types the crawl keeps.
      const own = wanted.url === request.url ? sending : {};
      const { status, headers, body } = await client.send(wanted, access, { ...own, proxy });
      if (!body) bodiless.add(headers);
      return { status, headers, body };
    };
    const deadline = new Deadline(LIMITS.handlerMs, access.signal);
    const ask = async (): Promise<CrawlResponse> => requester(structuredClone(requestOf(request)), send, access.signal);
    try {
      const response = await deadline.race(ask());
      if (!Number.isInteger(response?.status)) throw new Error('it returned no { status, headers, body }');
      const { status, headers = {} } = response;
      const lowered = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
      const isWanted = !bodiless.has(headers) && (sending.wantsBody?.(status, lowered) ?? true);
      const body = isWanted ? Buffer.from(response.body ?? '') : undefined;
      if (body && body.length > limit.bytes && !limit.truncate) throw tooLarge(limit);
      return toReply(request.url, status, lowered, body?.subarray(0, limit.bytes));
    } catch (error) {
      if (error instanceof FetchError || error instanceof ShortageError) throw error;
      throw new FetchError('requester', `The requester failed: ${describeError(error)}`, true);
    } finally {
      deadline.clear();
    }
  };
}
