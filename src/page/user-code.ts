import { stripVTControlCharacters } from 'node:util';
import type { Hooks, QueuedRequest } from '../model/definition.js';
import { InputError, messageOf } from '../model/errors.js';
import type { Failure } from '../model/failure.js';
import { LIMITS } from '../model/limits.js';
import type { QueuedUrl } from '../model/queued-url.js';
import { requestOf } from '../model/request.js';
import { placeOf } from './error-place.js';

/** A copy, so that nothing a handler does to it reaches the stored request. */
export function queuedRequest(request: QueuedUrl): QueuedRequest {
  return structuredClone({ ...requestOf(request), depth: request.depth, parent: request.parent, seed: request.seed });
}

/** What the user's code threw, and the file and line where it did. */
export function describeError(error: unknown): string {
  const message = stripVTControlCharacters(messageOf(error)).slice(0, 1000).trim();
  const place = placeOf(error);
  return place ? `${message} (at ${place})` : message;
}

/** Runs the user's code within its time limit, and turns what it throws into a failure. */
export async function runUserCode<T>(code: () => T | Promise<T>): Promise<T | { failure: Failure }> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<never>((_, reject) => {
    timer = setTimeout(
      () => reject(new Error(`It did not finish in ${LIMITS.handlerMs / 1000} seconds`)),
      LIMITS.handlerMs,
    );
  });
  try {
    return await Promise.race([code(), timeout]);
  } catch (error) {
    // What it emits or enqueues would be as wrong the next time.
    const retry = !(error instanceof InputError);
    return { failure: { reason: 'handler', message: describeError(error), retry } };
  } finally {
    clearTimeout(timer);
  }
}

export async function screen(
  shouldFetch: NonNullable<Hooks['shouldFetch']>,
  request: QueuedUrl,
): Promise<Failure | undefined> {
  if (request.role === 'sitemap') return undefined;
  const verdict = await runUserCode(async () => (await shouldFetch(queuedRequest(request))) !== false);
  if (typeof verdict === 'object') return verdict.failure;
  return verdict ? undefined : { reason: 'passed-over', message: 'shouldFetch passed it over', skipped: true };
}
