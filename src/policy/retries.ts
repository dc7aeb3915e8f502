import { STATUS_CODES } from 'node:http';
import type { Failure } from '../model/failure.js';
import type { QueuedUrl, State } from '../model/queued-url.js';
import type { Reply } from '../model/reply.js';
import { backoffMs } from './backoff.js';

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

/** How many refusals do not count against a page, while its host serves others and only asks the crawl to slow down. */
const EXTRA_ATTEMPTS_WHEN_BUSY = 10;
const SAME_BURST_MS = 500;

/** A host that refuses a page for now, and has served others since its last attempt, says nothing against the page. */
export function isBusyWithOthers({ status, retryAfterMs }: Reply, triedAt = Infinity, answeredAt = 0): boolean {
  if (retryAfterMs === undefined) return status === 429 && answeredAt >= triedAt + SAME_BURST_MS;
  return retryAfterMs <= LONG_PAUSE_MS && answeredAt >= triedAt;
}

interface RetryTerms {
  maxAttempts: number;
  now: number;
  isOnlyBusy: boolean;
  retryAfterMs?: number;
}

/** Counts a failure. The request stays pending if another attempt is due. */
export function afterFailure(
  tried: { attempts: number; failures: number },
  { reason, message, retry, skipped }: Failure,
  { maxAttempts, now, isOnlyBusy, retryAfterMs = 0 }: RetryTerms,
): { state: State; failures: number; reason: string; message: string; retryAt?: number } {
  if (skipped) return { state: 'skipped', failures: tried.failures, reason, message };
  const failures = isOnlyBusy ? 1 : tried.failures + 1;
  const isOver = !retry || failures >= maxAttempts || tried.attempts >= maxAttempts + EXTRA_ATTEMPTS_WHEN_BUSY;
  if (isOver) return { state: 'failed', failures, reason, message };
  return { state: 'pending', failures, reason, message, retryAt: now + Math.max(backoffMs(failures), retryAfterMs) };
}
