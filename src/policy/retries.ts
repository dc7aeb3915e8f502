import { STATUS_CODES } from 'node:http';
import type { Failure } from '../model/failure.js';
import type { QueuedUrl, State } from '../model/queued-url.js';
import type { Reply } from '../model/reply.js';

/** A longer `Retry-After` may be meant for one URL alone, so it does not pause the host until another URL gets it too. */
export const LONG_PAUSE_MS = 60_000;

export const statusLine = (status: number): string => `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();

export const seconds = (ms: number): string => `${Math.round(ms / 1000)} seconds`;

/** The server has trouble of its own, which may pass. */
export const isServerTrouble = (status: number): boolean => status >= 500 || status === 408 || status === 429;

/** Why a reply is no page, unless it is one or redirects. */
export function failureOf(reply: Reply, { role }: QueuedUrl, maxWaitMs: number): Failure | undefined {
  const { status, retryAfterMs = 0 } = reply;
  if (reply.location) return undefined;
  if (retryAfterMs > Math.max(maxWaitMs, LONG_PAUSE_MS)) {
    return { reason: 'retry-after', message: `${statusLine(status)}, with a pause of ${seconds(retryAfterMs)}` };
  }
  if (status >= 300) return { reason: 'http-status', message: statusLine(status), retry: isServerTrouble(status) };
  if (role === 'external' || role === 'asset') {
    return { reason: role, message: `Only checked: ${statusLine(status)}`, skipped: true };
  }
  if (!reply.body) return { reason: 'type', message: 'Its content type is not among those wanted', skipped: true };
  return undefined;
}

/** The site itself says that there is no page here any more. Any other failure says nothing about the page. */
export function isGone({ state, status, reason }: { state: State; status?: number; reason?: string }): boolean {
  return (
    state === 'redirected' || reason === 'robots' || (reason === 'http-status' && (status === 404 || status === 410))
  );
}
