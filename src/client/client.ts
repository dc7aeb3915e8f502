import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../model/errors.js';
import { isLoopback, toApiUrl, tokenFor } from './address.js';
import { type Answer, errorOf, isGatewayDenial, TransientError } from './answer.js';
import type { Signer } from './sign.js';

export interface CallOptions {
  query?: Record<string, string | string[] | undefined>;
  body?: object;
  headers?: Record<string, string>;
  /** A second call would not do what the first did, so it is repeated only if the first was surely turned away. */
  once?: boolean;
}

/** How long to go on trying. An API that has never answered is more likely mistyped than busy. */
const PATIENCE_MS = { first: 1000, later: 60_000 };
const LONGEST_PAUSE_MS = 4000;

/** Calls the HTTP API of a stack or of `serve`. */
export class ApiClient {
  readonly url: URL;
  #signer?: Promise<Signer>;
  #hasAnswered = false;

  constructor(url: string) {
    this.url = toApiUrl(url);
  }

  async json<T>(method: string, path: string, call: CallOptions = {}): Promise<T> {
    const { body } = await this.send(method, path, call);
    try {
      return JSON.parse(String(body));
    } catch {
      throw new Error(`${this.url} did not answer in JSON. Is it the URL of a Ripplecrawl API?`);
    }
  }

  /** Rejects unless the answer is a success. Throttling and faults that may pass are waited out. */
  async send(method: string, path: string, call: CallOptions = {}): Promise<Answer> {
    const url = new URL(path, this.url);
    // A signature covers the query as API Gateway reads it, and there a plus is not a space.
    url.search = Object.entries(call.query ?? {})
      .flatMap(([name, values = []]) => [values].flat().map((value) => `${name}=${encodeURIComponent(value)}`))
      .join('&');
    let failingSince: number | undefined;
    for (let pauseMs = 100; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
      try {
        return await this.#attempt(method, url, call);
      } catch (error) {
        failingSince ??= Date.now();
        const isWorthIt = error instanceof TransientError && (error.wasTurnedAway || !call.once);
        if (!isWorthIt || Date.now() - failingSince > PATIENCE_MS[this.#hasAnswered ? 'later' : 'first']) throw error;
      }
      await sleep(pauseMs * (0.5 + Math.random()));
    }
  }

  async #attempt(method: string, url: URL, call: CallOptions): Promise<Answer> {
    const body = call.body && JSON.stringify(call.body);
    const headers = { ...(body && { 'content-type': 'application/json' }), ...call.headers };
    // `serve` needs no AWS account, so where the API may be one, a stack has to ask for a signature first.
    const token = tokenFor(url);
    const isSigned = this.#signer !== undefined || !(token || isLoopback(url));
    const bearer = token && { authorization: `Bearer ${token}` };
    const credentials = isSigned ? await (await this.#loadSigner())(method, url, body) : bearer;
    let answer = await exchange(url, { method, body, headers: { ...headers, ...credentials } });
    if (!isSigned && isGatewayDenial(answer) && (url.protocol === 'https:' || isLoopback(url))) {
      await this.#loadSigner();
      return this.#attempt(method, url, call);
    }
    // API Gateway answers 500 when the account has no Lambda to spare, which is worth waiting out.
    this.#hasAnswered ||= answer.status < 500 || answer.headers.has('x-amzn-requestid');
    const location = answer.status === 303 && answer.headers.get('location');
    // The link carries a signature of its own, and must not be sent ours.
    const from = location ? new URL(location, url) : this.url;
    if (location) answer = await exchange(from, { headers: call.headers });
    if (answer.status >= 300) throw errorOf(answer, location ? from.origin : from.href);
    return answer;
  }

  #loadSigner(): Promise<Signer> {
    this.#signer ??= import('./sign.js').then(({ createSigner }) => createSigner(this.url));
    return this.#signer;
  }
}

async function exchange(url: URL, init: RequestInit): Promise<Answer> {
  try {
    const response = await fetch(url, { ...init, redirect: 'manual' });
    return { status: response.status, headers: response.headers, body: Buffer.from(await response.arrayBuffer()) };
  } catch (error) {
    const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
    throw new TransientError(
      `Cannot reach ${url.origin}: ${messageOf(cause) || cause.code}`,
      cause.code === 'ECONNREFUSED',
    );
  }
}
