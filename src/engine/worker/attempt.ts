import type { PoliteAccess } from '../../http/access.js';
import { toMs } from '../../model/duration.js';
import type { Failure } from '../../model/failure.js';
import { queuedUrlOf } from '../../model/queued-url.js';
import type { Reply } from '../../model/reply.js';
import { backoffMs } from '../../policy/backoff.js';
import type { Likeness } from '../../policy/likeness.js';
import { isAway, isRefusal, likenessOf } from '../../policy/likeness.js';
import { afterFailure, failureOf, isBusyWithOthers } from '../../policy/retries.js';
import { BLANK_RESULT } from '../../storage/blanks.js';
import type { Control } from '../../storage/host-rows.js';
import type { PastAttempt, Result } from '../../storage/lines.js';
import { attemptsOf } from '../../storage/lines.js';
import type { UrlRow } from '../../storage/rows.js';
import { countedOf } from '../../storage/rows.js';
import { readResult, unlessDamaged } from '../../storage/segment.js';
import type { Context } from '../context.js';
import type { Task } from '../frontier/host-queue.js';
import { isNewRound } from '../frontier/queues.js';
import type { Assessed } from '../hosts/assess.js';
import { assess } from '../hosts/assess.js';
import type { Host } from '../hosts/host.js';
import { SLOW_MS } from '../hosts/host.js';
import type { HostRequests } from '../hosts/requests.js';
import type { ResultDraft } from '../recrawl/compare.js';
import { compared, contentOf } from '../recrawl/compare.js';
import type { EarlierCopy } from '../recrawl/earlier-crawl.js';
import { hasPage } from '../recrawl/earlier-crawl.js';
import { conditionsFor, confirmedAtOf, holdsPage, storedReply, validatorsOf } from '../recrawl/reuse.js';

/** The result for a URL before any request: `fetched`, unless there is a failure. */
export function newResult(task: Task, url: UrlRow, now: number, failure?: Failure): Result {
  const isFirst = isNewRound(url);
  return {
    ...BLANK_RESULT,
    kind: 'result',
    level: task.group.depth,
    request: queuedUrlOf(url),
    was: countedOf(url),
    state: failure ? (failure.skipped ? 'skipped' : 'failed') : 'fetched',
    requested: false,
    attempts: isFirst ? 0 : url.attempts,
    failures: isFirst ? 0 : url.failures,
    startedAt: now,
    reason: failure?.reason,
    message: failure?.message,
  };
}

/** One try at a URL, from `shouldFetch` to its line. */
export class Attempt {
  readonly #line: Result;
  #copy?: EarlierCopy;

  constructor(
    private readonly context: Context,
    private readonly requests: HostRequests,
    private readonly task: Task,
    private readonly url: UrlRow,
    private readonly host: Host,
    private readonly access: PoliteAccess,
  ) {
    this.#line = newResult(task, url, context.clock.now());
  }

  /**
   * `isStored`: the earlier crawl's copy is the answer. Otherwise a connection of the host's pace is reserved.
   * Returns `undefined` if the turn broke it off.
   */
  async run(isStored: boolean): Promise<ResultDraft | undefined> {
    const { web, earlier } = this.context;
    const { pace } = this.host;
    const line = this.#line;
    const refusal = await web.screen?.(line.request);
    if (!refusal) this.#copy = await earlier?.copyOf(this.task.earlier);
    // A copy that cannot be read any more is fetched after all, once the host may be asked.
    const needsRequest = !refusal && !(isStored && (this.#copy || this.context.crawl.since?.replay));
    if (
      needsRequest &&
      isStored &&
      !(await pace.waitToReserve(this.access.signal).then(
        () => true,
        () => false,
      ))
    )
      return undefined;
    if (refusal && !isStored) pace.cancel();
    if (refusal && !refusal.skipped) line.attempts++;
    const draft = refusal ? this.#fail(refusal) : needsRequest ? await this.#request() : await this.#fromCopy();
    return draft && compared(this.context, draft, this.task.earlier, this.#copy);
  }

  async #request(): Promise<ResultDraft | undefined> {
    const { context, url, host, access } = this;
    const line = this.#line;
    const { logins, cookies } = host.session;
    const cookieVersion = cookies.version;
    const conditions = conditionsFor(context, line.request, this.task.earlier, this.#copy);
    const fetched = await this.#fetch(conditions, cookieVersion);
    if (access.signal.aborted) return undefined;
    line.requested = true;
    line.attempts++;
    line.durationMs = context.clock.now() - line.startedAt;
    if (line.attempts > 1) line.history = await this.#history();

    if (conditions && this.#copy && 'status' in fetched && fetched.status === 304) {
      this.#tellHost({ answer: fetched, message: '' }, this.#copy.result.likeness);
      return this.#reuse(this.#copy);
    }
    const assessed = await assess(context, host, line.request, fetched, access);
    const { answer, likeness, message } = assessed;
    if ('status' in answer) line.status = answer.status;
    if (likeness?.kind === 'logged-out' && line.attempts === 1 && context.web.login && host.session.lose(logins))
      return this.#askAgain(message, 0);
    const reason = likeness?.kind === 'logged-out' ? 'logged-out' : 'blocked';
    const refusal = isRefusal(likeness) ? { reason, message, retry: likeness?.kind !== 'challenge' } : undefined;
    const failure =
      refusal ?? ('status' in answer ? failureOf(answer, url, toMs(context.crawl.settings.maxWait)) : answer);
    if (failure) this.#fail(failure, 'status' in answer ? answer : undefined);
    this.#tellHost(assessed, likeness?.kind === 'page' ? likeness : undefined);
    // Another lane may renew the session before this one has seen enough to doubt it.
    if (likeness?.kind === 'redirect' && likeness.signIn && line.attempts === 1 && context.web.login)
      return this.#askAgain(message, backoffMs(1));
    if (refusal || !('status' in answer) || line.state === 'pending' || this.task.isSpoiled || url.role === 'unlinked')
      return { line };

    if (answer.location) {
      const setsCookie = (cookies.version !== cookieVersion && 'set-cookie' in answer.headers) || undefined;
      Object.assign(line, { state: 'redirected', location: answer.location, setsCookie });
    } else if (!failure) {
      Object.assign(line, { likeness, validators: validatorsOf(answer.headers), incomplete: answer.incomplete });
    }
    return this.#read(answer);
  }

  /** The host's connection is free again before the page is rendered, since that needs it for what the page loads. */
  async #fetch(conditions: Record<string, string> | undefined, cookieVersion: number): Promise<Reply | Failure> {
    const { context, requests, host, access } = this;
    const { web, clock } = context;
    const { request } = this.#line;
    requests.requireLease();
    host.pace.start();
    this.#line.startedAt = clock.now();
    host.open++;
    try {
      const conditional = conditions ? { ...request, headers: { ...conditions, ...request.headers } } : request;
      const answer = await web.fetch(conditional, access).finally(() => host.pace.end());
      if (!access.signal.aborted) host.paceBy(answer, this.#line.startedAt);
      if (!('status' in answer)) return answer;
      requests.answeredAt = clock.now();
      return web.render ? await web.render(request, answer, access, cookieVersion) : answer;
    } finally {
      host.open--;
    }
  }

  /** `asPage`: what it looks like, if it is a page. */
  #tellHost({ answer, likeness, message }: Assessed, asPage: Likeness | undefined): void {
    const { url, role, hops } = this.url;
    const { host, requests } = this;
    const { health } = host;
    const { startedAt, state, attempts } = this.#line;
    const now = this.context.clock.now();
    const reply = 'status' in answer ? answer : undefined;
    const retryAfterMs = reply?.retryAfterMs;
    if (likeness && reply?.isInterruption && !health.state.trouble) {
      requests.changed(host, health.begin({ url, likeness, message, retryAfterMs }, now, url));
    }
    const control = this.#asControl(asPage, reply);
    if (control) health.addControl(control);

    const before = this.#copy?.result.likeness;
    const signs = {
      isTarget: Boolean(hops),
      isGrave: state === 'failed' || attempts > 1 || isRefusal(likeness) || likeness?.kind === 'pause',
      hasNewLook: before !== undefined && asPage !== undefined && asPage.mark !== before.mark,
    };
    // Outside links are never waited for, and a site's images may well be alike.
    const isOnlyChecked = role === 'external' || (role === 'asset' && !isAway(likeness));
    const heard = { id: this.task.id, url, likeness, message, retryAfterMs, startedAt, ...signs };
    const spoiled = isOnlyChecked ? [] : health.hear(heard, now);
    if (asPage && !host.needsCheck) host.session.served();
    requests.changed(host, spoiled);
  }

  /** This URL as a control, if it is fit to be one. */
  #asControl(asPage: Likeness | undefined, reply: Reply | undefined): Control | undefined {
    const { web, earlier } = this.context;
    const { url, seed, depth, role, method, headers } = this.url;
    const { health } = this.host;
    const before = this.#copy?.result;
    if (method || headers || health.state.trouble) return undefined;
    // A seed that has stopped giving its page, and a page that no link leads to any more, are judged by what they were.
    if (this.task.earlier && hasPage(this.task.earlier) && (role === 'unlinked' || (depth === 0 && !asPage))) {
      // But a site that was rebuilt often sends its old URLs to its home page, and serves new pages from there.
      const isRebuilt = reply?.location === seed && health.servesPages && !web.hasCredentials(url, this.access);
      return isRebuilt ? undefined : { url, likeness: before?.likeness ?? { kind: 'page' } };
    }
    // The host waits for a control's answer, so a slow page is one only for want of another.
    const isSlow = (this.#line.durationMs ?? 0) >= SLOW_MS && health.state.controls.length > 0;
    if (!asPage || !reply || role || isSlow) return undefined;
    if (!earlier || web.render) return { url, likeness: asPage };
    return {
      url,
      likeness: asPage,
      conditions: reply.status === 304 ? before?.validators : validatorsOf(reply.headers),
    };
  }

  /** With `maxAge` or in a replay: what the earlier crawl got, with no request. */
  async #fromCopy(): Promise<ResultDraft> {
    const { earlier } = this.task;
    const copy = this.#copy;
    const line = this.#line;
    const isStored = copy && (holdsPage(copy) || copy.result.state !== 'pending');
    if (!earlier || !isStored || (earlier.role !== this.url.role && !hasPage(earlier))) {
      return this.#fail({ reason: 'not-stored', message: 'The earlier crawl holds no answer to it', skipped: true });
    }
    line.confirmedAt = confirmedAtOf(earlier);
    line.attempts++;
    if (holdsPage(copy) && copy.warc && !this.url.role) return this.#reuse(copy);
    const { state, status, reason, message, location } = copy.result;
    return {
      line: Object.assign(line, contentOf(copy.result), { state, status, reason, message, location }),
      warc: copy.warc,
    };
  }

  /** The page is as it was. */
  async #reuse(copy: EarlierCopy): Promise<ResultDraft> {
    const { result, warc } = copy;
    const line = this.#line;
    const reply = this.context.crawl.since?.readsAlike ? undefined : storedReply(copy);
    Object.assign(line, {
      status: result.kept ? 200 : result.status,
      likeness: result.likeness,
      validators: result.validators,
      incomplete: result.incomplete,
    });
    if (!reply) return { line: Object.assign(line, contentOf(result)), warc };
    Object.assign(line, { likeness: likenessOf(reply), validators: validatorsOf(reply.headers) });
    return this.#read(reply);
  }

  async #read(reply: Reply): Promise<ResultDraft> {
    const line = this.#line;
    const { facts, outlinks, data, isShell, warc, failure } = await this.context.web.read(
      line.request,
      reply,
      this.access,
    );
    if (failure) this.#fail(failure);
    // The body is kept even while the page waits for a retry, so that a replay can run a mended handler on it.
    return { line: Object.assign(line, facts, outlinks, { data, shell: isShell || undefined }), warc };
  }

  /** The session was lost, which is no failure of the page. */
  #askAgain(message: string, afterMs: number): ResultDraft {
    const retryAt = this.context.clock.now() + afterMs;
    return { line: Object.assign(this.#line, { state: 'pending', reason: 'logged-out', message, retryAt }) };
  }

  #fail(failure: Failure, reply?: Reply): ResultDraft {
    const { context, url, host } = this;
    const isOnlyBusy = reply !== undefined && isBusyWithOthers(reply, url.triedAt, host.pace.state.answeredAt);
    const terms = {
      maxAttempts: context.crawl.settings.maxAttempts,
      now: context.clock.now(),
      isOnlyBusy,
      retryAfterMs: reply?.retryAfterMs,
    };
    return { line: Object.assign(this.#line, afterFailure(this.#line, failure, terms)) };
  }

  async #history(): Promise<PastAttempt[] | undefined> {
    const { blobs, crawl } = this.context;
    const { lastAttempt } = this.url;
    const last = lastAttempt && (await readResult(blobs, crawl.id, lastAttempt).catch(unlessDamaged));
    return last && attemptsOf(last);
  }
}
