import { tooLarge } from '../http/body.js';
import type { Cookies } from '../http/cookies.js';
import { Deadline } from '../http/deadline.js';
import type { Hooks } from '../model/definition.js';
import { InputError } from '../model/errors.js';
import { FetchError } from '../model/failure.js';
import type { Settings } from '../model/options.js';
import type { QueuedUrl } from '../model/queued-url.js';
import { quote } from '../model/request.js';
import { originOf } from '../model/url.js';
import { ResponseContent } from '../page/content.js';
import { isShell } from '../page/shell.js';
import { queuedRequest, runUserCode } from '../page/user-code.js';
import type { LostRequests } from './lost-requests.js';
import { isSelectorScript, READ_STORAGE_SCRIPT, type StorageItems, snapshotScript } from './page-scripts.js';
import { type Settled, Settler } from './settle.js';
import type { Slot } from './tab-pool.js';
import { type PageSource, Traffic } from './traffic.js';

export interface PageJob extends PageSource, Pick<Hooks, 'interact'> {
  request: QueuedUrl;
  settings: Settings;
  cookies: Cookies;
  /** Of the cookies that the page was requested with. */
  cookieVersion: number;
  signal: AbortSignal;
}

/** What the page holds in the end, or where it went. */
export type Rendering = { body: Buffer; incomplete?: string } | { location: string };

/** Takes one page from its fetched document to its HTML as scripts left it. */
export async function renderPage({ tab, state, pagesShown }: Slot, job: PageJob): Promise<Rendering> {
  const { url, settings, cookies, signal, interact } = job;
  const traffic = new Traffic(tab, job);
  let location: string | undefined;

  /** A script in an endless loop leaves no time for an answer. */
  function inTime<T>(answer: Promise<T>): Promise<T> {
    const deadline = new Deadline(settings.timeoutMs, signal);
    return deadline.race(answer).finally(() => deadline.clear());
  }

  const evaluate = <T>(script: string): Promise<T> => inTime(tab.evaluate<T>(script));

  async function keepState(): Promise<void> {
    const storage = evaluate<{ origin: string; items: StorageItems } | null>(READ_STORAGE_SCRIPT);
    const [stored] = await Promise.all([storage, state.takeCookies(cookies)]);
    if (stored) state.takeStorage(cookies, stored.origin, stored.items);
  }

  async function hasLeft(): Promise<boolean> {
    const destination = traffic.takeDestination();
    if (destination) await keepState();
    // With nothing new to send, a reload would only give the same page again.
    if (destination !== url || cookies.version > job.cookieVersion) location ??= destination;
    return location !== undefined;
  }

  async function runHook(hook: NonNullable<Hooks['interact']>): Promise<void> {
    traffic.navigation = 'follow';
    traffic.startOver();
    tab.page.setDefaultTimeout(settings.timeoutMs);
    const context = { tab: tab.page, request: queuedRequest(job.request) };
    const { failure } = (await runUserCode(async () => void (await hook(context)))) ?? {};
    if (failure) throw new FetchError(failure.reason, failure.message, failure.retry);
  }

  for (const selector of [settings.waitFor, settings.click]) {
    if (selector && pagesShown === 0 && !(await evaluate(isSelectorScript(selector)))) {
      throw new InputError(`${quote(selector)} is not a CSS selector that Chromium knows`);
    }
  }
  await state.lendCookies(cookies);
  tab.onRequest = (paused) => void traffic.handle(paused);
  tab.onSocket = (address) => traffic.losses.socketRefused(address);
  try {
    await inTime(tab.load(url, state.lendStorage(cookies, originOf(url))));
    const settler = new Settler({ traffic, evaluate, hasLeft }, settings);
    if (interact) await settler.loaded();
    if (interact && !location) await runHook(interact);
    if (location) return { location };
    const settled = await settler.complete();
    if (location) return { location };

    const bytes = settings.maxBodyBytes;
    const [html] = await Promise.all([evaluate<string | null>(snapshotScript(url, bytes)), keepState()]);
    if (html === null || Buffer.byteLength(html) > bytes) throw tooLarge({ bytes });
    const body = Buffer.from(html);
    return { body, incomplete: whyIncomplete(body, settled, traffic.losses) };
  } finally {
    tab.onRequest = tab.onSocket = undefined;
  }
}

/** Throws if the page lacks its main part and another attempt may bring that. */
function whyIncomplete(html: Buffer, settled: Settled, losses: LostRequests): string | undefined {
  const page = new ResponseContent({ 'content-type': 'text/html; charset=utf-8' }, html);
  const isEmpty = settled.lacksTarget || isShell(page);
  if (losses.temporary && (isEmpty || settled.wasInterrupted)) {
    throw new FetchError('render', `The page is not complete: ${losses.temporary}`, true);
  }
  return settled.limit ?? losses.temporary ?? (isEmpty ? losses.any : undefined);
}
