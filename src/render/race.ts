import type { Browser, Page } from 'playwright-core';
import { FetchError } from '../model/failure.js';

// What was sent to a dead page or browser may never be answered, and Playwright's calls take no signal.

export const stopping = (): FetchError => new FetchError('aborted', 'The crawl is stopping');

/** `watch` starts listening for what ends the wait, and returns the function that stops listening. */
function race<T>(work: Promise<T>, error: () => Error, watch: (end: () => void) => () => void): Promise<T> {
  return new Promise((resolve, reject) => {
    work.then(resolve, reject).finally(watch(() => reject(error())));
  });
}

const crashed = (): Error => new Error('it crashed');

export function unlessAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return race(work, stopping, (end) => {
    if (signal.aborted) end();
    signal.addEventListener('abort', end);
    return () => signal.removeEventListener('abort', end);
  });
}

export function unlessCrashed<T>(page: Page, work: Promise<T>): Promise<T> {
  return race(work, crashed, (end) => {
    if (page.isClosed()) end();
    page.on('crash', end).on('close', end);
    return () => page.off('crash', end).off('close', end);
  });
}

export function unlessDisconnected<T>(browser: Browser, work: Promise<T>): Promise<T> {
  return race(work, crashed, (end) => {
    if (!browser.isConnected()) end();
    browser.on('disconnected', end);
    return () => browser.off('disconnected', end);
  });
}
