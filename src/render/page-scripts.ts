// Scripts that run inside a page, in a world of their own. They see the page's elements, but none of its scripts'
// changes to built-ins. They are text, because a bundler would rewrite functions.
import { VIRTUAL_LIST } from './virtual-list.js';

const literal = (value: unknown): string => JSON.stringify(value ?? null);

const HELPERS = `
  const scopes = [document];
  const elements = [];
  for (const scope of scopes) {
    for (const element of scope.querySelectorAll('*')) {
      elements.push(element);
      if (element.shadowRoot) scopes.push(element.shadowRoot);
    }
  }
  const findAll = (selector) => (selector ? scopes.flatMap((scope) => [...scope.querySelectorAll(selector)]) : []);
  const findButton = (selector) =>
    findAll(selector).find((one) => one.checkVisibility({ visibilityProperty: true }) && !one.matches(':disabled'));
  // Measuring is the costly part of a look, so the commonest elements, which are never panels, are left out.
  const findScrollers = () =>
    elements.filter(
      (one) =>
        !/^(a|span|p|code|em|td|li)$/.test(one.localName) &&
        one.scrollHeight > one.clientHeight + 1 &&
        (one === document.scrollingElement || (one.clientHeight > 100 && /auto|scroll/.test(getComputedStyle(one).overflowY))),
    );`;

/** What `lookScript` finds. */
export interface View {
  isParsed: boolean;
  /** It has scripts, and shows no text yet. */
  isBlank: boolean;
  /** The element to wait for is there. */
  hasTarget: boolean;
  /** The element to click is there, and can be clicked. */
  hasButton: boolean;
  /** Grows with the page's elements and text. */
  size: number;
  /** Of all that can be scrolled. It also grows as a virtual list is gone through. */
  height: number;
}

/** Waits for `ms`, or until `stopAt` matches, and then gives a `View`. */
export function lookScript(ms: number, selectors: { waitFor?: string; click?: string; stopAt?: string }): string {
  return `(async ({ waitFor, click, stopAt }) => {
    const end = performance.now() + ${ms};
    const isThere = () => stopAt && document.readyState !== 'loading' && document.querySelector(stopAt);
    while (performance.now() < end && !isThere()) await new Promise((go) => setTimeout(go, stopAt ? 15 : ${ms}));
    ${HELPERS}
    return {
      isParsed: document.readyState !== 'loading',
      isBlank: document.scripts.length > 0 && scopes.length === 1 && elements.length < 100 && !document.body?.innerText.trim(),
      hasTarget: findAll(waitFor).length > 0,
      hasButton: findButton(click) !== undefined,
      size: elements.length + (document.body?.textContent.length ?? 0),
      height: findScrollers().reduce((sum, one) => sum + one.scrollHeight, globalThis.virtualList?.reached ?? 0),
    };
  })(${literal(selectors)})`;
}

export function isSelectorScript(selector: string): string {
  return `try { document.querySelector(${literal(selector)}); true } catch { false }`;
}

export function clickScript(selector: string): string {
  return `{ ${HELPERS}
    findButton(${literal(selector)})?.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true, composed: true, view: window }));
  }`;
}

/** Goes through the last screens one by one, since what loads more may stand above a tall footer. */
export const SCROLL_SCRIPT = `(async () => { ${HELPERS} ${VIRTUAL_LIST}
  if (globalThis.virtualList?.list.isConnected) return walkList(virtualList);
  const scrollers = findScrollers();
  const findVirtualList = watchLists(scrollers);
  for (let screens = 4; screens >= 0; screens--) {
    const moving = scrollers.filter((one) => one.scrollHeight > (screens + 1) * one.clientHeight);
    for (const one of moving) one.scrollTo({ top: one.scrollHeight - (screens + 1) * one.clientHeight, behavior: 'instant' });
    if (moving.length > 0) await nextFrame();
  }
  await findVirtualList();
  if (globalThis.virtualList?.list.isConnected) await walkList(virtualList);
})()`;

/**
 * Gives a page's HTML, with its open shadow roots, or `null` if that is longer than `maxLength`. A page that has
 * changed its own address gets a `base`, for its links to resolve as they do in the browser.
 */
export function snapshotScript(url: string, maxLength: number): string {
  return `(() => {
    const root = document.documentElement;
    if (!root) return '';
    if (document.baseURI.split('#')[0] !== ${literal(url)}.split('#')[0] && !document.querySelector('base[href]')) {
      document.head?.prepend(Object.assign(document.createElement('base'), { href: document.baseURI }));
    }
    ${HELPERS} ${VIRTUAL_LIST}
    if (globalThis.virtualList) restoreRows(virtualList);
    const shadowRoots = scopes.slice(1);
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '';
    const html = shadowRoots.length === 0
      ? root.outerHTML
      : root.cloneNode().outerHTML.replace(/<\\/html>$/, (end) => root.getHTML({ shadowRoots }) + end);
    return html.length > ${maxLength} ? null : doctype + html;
  })()`;
}

export type StorageItems = Record<string, string>;

/** Gives the page's origin and its local storage. A sandboxed page has none. */
export const READ_STORAGE_SCRIPT = `try { ({ origin, items: Object.fromEntries(Object.entries(localStorage)) }) } catch { null }`;

export function writeStorageScript(origin: string, items: StorageItems): string {
  return `if (window === top && origin === ${literal(origin)}) {
    localStorage.clear();
    for (const [key, value] of ${literal(Object.entries(items))}) localStorage.setItem(key, value);
  }`;
}

/** Drops what a tab would otherwise carry to its next page. */
export const FORGET_SCRIPT = `window.name = ''; try { sessionStorage.clear() } catch {}`;
