/**
 * A script that gives a page's HTML, with its open shadow roots, or `null` if that is longer than `maxLength`.
 * A page that has changed its own address gets a `base`, for its links to resolve as they do in the browser.
 */
export function snapshotScript(url: string, maxLength: number): string {
  return `(() => {
    const root = document.documentElement;
    if (!root) return '';
    if (document.baseURI.split('#')[0] !== ${JSON.stringify(url)} && !document.querySelector('base[href]')) {
      document.head?.prepend(Object.assign(document.createElement('base'), { href: document.baseURI }));
    }
    const shadowRoots = [];
    for (const scopes = [document]; scopes.length > 0; ) {
      for (const { shadowRoot } of scopes.pop().querySelectorAll('*')) {
        if (shadowRoot) scopes.push(shadowRoot), shadowRoots.push(shadowRoot);
      }
    }
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '';
    const html = shadowRoots.length === 0
      ? root.outerHTML
      : root.cloneNode().outerHTML.replace(/<\\/html>$/, (end) => root.getHTML({ shadowRoots }) + end);
    return html.length > ${maxLength} ? null : doctype + html;
  })()`;
}
