import { randomUUID } from 'node:crypto';
import type { CrawlRequest } from '../model/request.js';
import { type Backend, SCRATCH } from './backend.js';
import { API_LIMITS } from './limits.js';

export const repliesFolder = (crawl: string): string => `${SCRATCH}replies/${crawl}/`;

export const seeOther = (location: string): Response => new Response(null, { status: 303, headers: { location } });

/** A body may be a login form, so it counts as a credential too. */
export const withoutCredentials = <T extends CrawlRequest>(request: T): T => ({
  ...request,
  headers: undefined,
  body: undefined,
});

/** A reply that the backend cannot carry is left in a blob, and the caller is sent there. */
export async function jsonReply(
  { blobs, links }: Backend,
  value: object,
  status = 200,
  crawl = '-',
): Promise<Response> {
  const json = JSON.stringify(value);
  if (!links || Buffer.byteLength(json) <= API_LIMITS.payloadBytes) {
    return new Response(json, { status, headers: { 'content-type': 'application/json' } });
  }
  const blob = `${repliesFolder(crawl)}${randomUUID()}.json`;
  await blobs.create(blob, Buffer.from(json));
  return seeOther(await links.download(blob));
}
