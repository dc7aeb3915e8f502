import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../model/errors.js';
import { isLoopback, toApiUrl } from './address.js';
import { type Answer, errorOf, isGatewayDenial, Passing } from './answer.js';
import type { Signer } from './sign.js';

export interface Sending {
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

  async json<T>(method: string, path: string, sending: Sending = {}): Promise<T> {
    const { body } = await this.send(method, path, sending);
    try {
      return JSON.parse(String(body));
    } catch {
      throw new Error(`${this.url} did not answer in JSON. Is it the URL of a Ripplecrawl API?`);
    }
  }

  /** Rejects unless the answer is a success. Throttling and faults that may pass are waited out. */
  async send(method: string, path: string, sending: Sending = {}): Promise<Answer> {
    const url = new URL(path, this.url);
    // A signature covers the query as API Gateway reads it, and there a plus is not a space.
    url.search = Object.entries(sending.query ?? {})
      .flatMap(([name, values = []]) => [values].flat().map((value) => `${name}=${encodeURIComponent(value)}`))
      .join('&');
    let failingSince: number | undefined;
    for (let pauseMs = 100; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
      try {
        return await this.#attempt(method, url, sending);
      } catch (error) {
        failingSince ??= Date.now();
        const isWorthIt = error instanceof Passing && (error.wasTurnedAway || !sending.once);
        if (!isWorthIt || Date.now() - failingSince > PATIENCE_MS[this.#hasAnswered ? 'later' : 'first']) throw error;
      }
      await sleep(pauseMs * (0.5 + Math.random()));
    }
  }

  async #attempt(method: string, url: URL, sending: Sending): Promise<Answer> {
    const body = sending.body && JSON.stringify(sending.body);
    const headers = { ...(body && { 'content-type': 'application/json' }), ...sending.headers };
    // `serve` needs no AWS account, so a stack on this machine has to ask for a signature first.
    const isSigned = this.#signer !== undefined || !isLoopback(url);
    const signature = isSigned ? await (await this.#loadSigner())(method, url, body) : {};
    let answer = await exchange(url, { method, body, headers: { ...headers, ...signature } });
    if (!isSigned && isGatewayDenial(answer)) {
      await this.#loadSigner();
      return this.#attempt(method, url, sending);
    }
    this.#hasAnswered ||= answer.status < 500;
    const location = answer.status === 303 && answer.headers.get('location');
    // The link carries a signature of its own, and must not be sent ours.
    const from = location ? new URL(location, url) : this.url;
    if (location) answer = await exchange(from, { headers: sending.headers });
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
    throw new Passing(`Cannot reach ${url.origin}: ${messageOf(cause) || cause.code}`, cause.code === 'ECONNREFUSED');
  }
}
