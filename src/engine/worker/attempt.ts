import { STATUS_CODES } from 'node:http';
import type { Access } from '../../http/access.js';
import type { Failure } from '../../model/failure.js';
import { LIMITS } from '../../model/limits.js';
import { type QueuedUrl, queuedUrlOf } from '../../model/queued-url.js';
import type { Reply } from '../../model/reply.js';
import { backoffMs } from '../../policy/backoff.js';
import { standingOf, type UrlRow } from '../../storage/rows.js';
import { type PastAttempt, type Result, readResult } from '../../storage/segment.js';
import type { Context } from '../context.js';
import type { Task } from '../frontier/host-queue.js';
import { isNewRound } from '../frontier/work.js';
import type { Host } from '../hosts/host.js';
import type { Web } from '../web.js';

/** How many refusals are let off a page whose host is only asking for patience. */
const PARDONS = 10;
const SAME_BURST_MS = 500;

/** The result for a task that is settled with no request. */
export function unrequested(task: Task, url: UrlRow, now: number, failure?: Failure): Result {
  const isFirst = isNewRound(url);
  return {
    kind: 'result',
    work: task.row.sk,
    level: task.group.depth,
    lead: queuedUrlOf(url),
    was: standingOf(url),
    state: failure ? (failure.skipped ? 'skipped' : 'failed') : 'fetched',
    requested: false,
    attempts: isFirst ? 0 : url.attempts,
    failures: isFirst ? 0 : url.failures,
    startedAt: now,
    reason: failure?.reason,
    message: failure?.message,
  };
}

export interface Attempt {
  task: Task;
  url: UrlRow;
  host: Host;
  access: Access;
  /** Called when the host is free again, before the page is read. */
  onAnswer(): void;
}

/** Makes one request. Returns `undefined` if the turn broke it off, and then it does not count. */
export async function attempt(
  context: Context,
  web: Web,
  { task, url, host, access, onAnswer }: Attempt,
): Promise<{ line: Result; warc?: Buffer } | undefined> {
  const { clock } = context;
  const line = unrequested(task, url, clock.now());
  const cookies = host.cookies.version;
  const answer = await web.fetch(line.lead, access);
  if (access.signal.aborted) return undefined;
  const now = clock.now();
  host.heard(url.url, answer, line.startedAt, now);
  onAnswer();

  line.requested = true;
  line.attempts++;
  line.durationMs = now - line.startedAt;
  if (line.attempts > 1) line.history = await historyOf(context, url);
  if (!('status' in answer)) return { line: fail(context, line, answer) };

  line.status = answer.status;
  const failure = failureOf(answer, url);
  if (failure && fail(context, line, failure, isPardoned(url, host, answer)).state === 'pending') return { line };

  const reading = await web.read(line.lead, answer);
  if (reading.failure && fail(context, line, reading.failure).state === 'pending') return { line };
  if (answer.location) Object.assign(line, { state: 'redirected', location: answer.location, cookies });
  return { line: Object.assign(line, reading.facts, reading.outlinks, { data: reading.data }), warc: reading.warc };
}

function failureOf({ status, location, body, retryAfterMs = 0 }: Reply, lead: QueuedUrl): Failure | undefined {
  if (location) return undefined;
  const message = `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();
  if (retryAfterMs > LIMITS.delayMs) {
    return { reason: 'retry-after', message: `${message}, with a pause of ${Math.round(retryAfterMs / 1000)} seconds` };
  }
  if (status >= 300)
    return { reason: 'http-status', message, retry: status >= 500 || status === 408 || status === 429 };
  if (lead.role === 'external') return { reason: 'external', message: `Only checked: ${message}`, skipped: true };
  return body ? undefined : { reason: 'type', message: 'Its content type is not among those wanted', skipped: true };
}

/** A host that refuses a page for now, and has served others since its last attempt, says nothing against the page. */
function isPardoned(url: UrlRow, host: Host, { status, retryAfterMs }: Reply): boolean {
  if (url.triedAt === undefined || (retryAfterMs === undefined && status !== 429)) return false;
  return (host.pace.state.answeredAt ?? 0) >= url.triedAt + (retryAfterMs === undefined ? SAME_BURST_MS : 0);
}

/** Counts the failure, and leaves the line pending if another attempt is due. */
function fail({ crawl, clock }: Context, line: Result, failure: Failure, pardoned = false): Result {
  const { maxAttempts } = crawl.settings;
  const { reason, message, retry, skipped } = failure;
  if (skipped) return Object.assign(line, { state: 'skipped', reason, message });
  const failures = pardoned ? 1 : line.failures + 1;
  const isOver = !retry || failures >= maxAttempts || line.attempts >= maxAttempts + PARDONS;
  const next = isOver ? { state: 'failed' } : { state: 'pending', retryAt: clock.now() + backoffMs(failures) };
  return Object.assign(line, next, { failures, reason, message });
}

async function historyOf({ blobs, crawl }: Context, { lastAttempt }: UrlRow): Promise<PastAttempt[] | undefined> {
  return lastAttempt && attemptsOf(await readResult(blobs, crawl.id, lastAttempt));
}

/** Every attempt of the round, up to and with this one. */
export function attemptsOf({
  history = [],
  requested,
  startedAt,
  durationMs,
  status,
  reason,
  message,
}: Result): PastAttempt[] {
  return requested ? [...history, { startedAt, durationMs, status, reason, message }] : history;
}
