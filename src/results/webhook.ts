import { setTimeout as sleep } from 'node:timers/promises';
import { ByteBudget } from '../http/budget.js';
import { Client, type Surroundings } from '../http/client.js';
import { Cookies } from '../http/cookies.js';
import { type Failure, FetchError } from '../model/failure.js';
import { toSeed } from '../model/seeds.js';
import { domainOf, hostOf, originOf } from '../model/url.js';
import { backoffMs } from '../policy/backoff.js';
import type { CrawlRow } from '../storage/rows.js';
import type { EndEvent } from './end-event.js';
import { counted } from './figures.js';

/** Together they keep a delivery to about a minute. */
const ATTEMPTS = 5;
const TIMEOUT_MS = 10_000;

export interface Delivery extends Pick<Surroundings, 'resolver'> {
  /** The pause after so many failed attempts. */
  pauseMs?(failures: number): number;
}

/**
 * POSTs the event to the crawl's webhook, if it has one. If no attempt succeeds, resolves to a sentence that says why.
 * That names only the host, as the rest of the URL is a credential.
 */
export async function postWebhook(
  { settings, trustSeeds }: Pick<CrawlRow, 'settings' | 'trustSeeds'>,
  event: EndEvent,
  { resolver, pauseMs = backoffMs }: Delivery = {},
): Promise<string | undefined> {
  if (!settings.webhook) return undefined;
  const { request, authorization } = toSeed(settings.webhook);
  const { url } = request;
  // The user's headers are for the sites alone.
  const ownSettings = { ...settings, headers: undefined, timeoutMs: TIMEOUT_MS };
  const client = new Client({ settings: ownSettings, trustSeeds }, { resolver });
  const post = { url, method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(event) };
  const access = {
    signal: new AbortController().signal,
    seeds: [{ origin: originOf(url), authorization }],
    cookies: new Cookies(domainOf(hostOf(url))),
    share: new ByteBudget(Infinity).open(),
  };
  async function attempt(): Promise<Omit<Failure, 'reason'> | undefined> {
    try {
      const { status } = await client.send(post, access, { wantsBody: () => false });
      const retry = status >= 500 || status === 408 || status === 429;
      return status < 300 ? undefined : { message: `HTTP ${status}`, retry };
    } catch (error) {
      if (error instanceof FetchError) return error;
      throw error;
    }
  }

  try {
    for (let attempts = 1; ; attempts++) {
      const failure = await attempt();
      if (!failure) return undefined;
      if (!failure.retry || attempts === ATTEMPTS) {
        return `The webhook at ${hostOf(url)} did not take the event in ${counted(attempts, 'attempt')}: ${failure.message}`;
      }
      await sleep(pauseMs(attempts));
    }
  } finally {
    await client.close();
  }
}
