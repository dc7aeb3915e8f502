import { onTestFinished } from 'vitest';
import { ByteBudget } from '../../src/http/budget.js';
import { Client, type Surroundings } from '../../src/http/client.js';
import { Cookies } from '../../src/http/cookies.js';
import { DEFAULTS, type Settings } from '../../src/model/options.js';
import type { CrawlRequest } from '../../src/model/request.js';
import { TLS } from '../support/servers.js';

/** Sends single requests, each as a seed's, with no engine and so with no retries. */
export function sender(settings: Partial<Settings> = {}, surroundings: Surroundings = {}) {
  const client = new Client({ settings: { ...DEFAULTS, ca: TLS.cert, ...settings }, trustSeeds: true }, surroundings);
  onTestFinished(() => client.close());
  const cookies = new Cookies('127.0.0.1');
  return (url: string, more: Partial<CrawlRequest> = {}) =>
    client.send(
      { url, ...more },
      {
        signal: new AbortController().signal,
        seeds: [{ origin: new URL(url).origin }],
        cookies,
        share: new ByteBudget(1e9).open(),
      },
    );
}
