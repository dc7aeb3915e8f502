import { decodeHTMLAttribute } from 'entities/decode';
import type { Reply } from '../model/reply.js';
import { normalizeUrl, pathAndQueryOf } from '../model/url.js';
import { ResponseContent } from './content.js';

/** As a whole path segment, file name, or parameter name or value, so that an article on logging out is none. */
const SIGN_OUT_URL = /[/?&=]((user|account|do|wp)[-_]?)?(log|sign)[-_]?(out|off)(\.\w+)?([/?&=;]|$)/i;
const SIGN_OUT_TEXT = /^((log|sign)[ -]?(me )?(out|off)|abmelden|(se )?déconne(cter|xion)|cerrar sesión|uitloggen)$/i;
const SHORT_LINK = /<a\s[^<>]*?\bhref\s*=\s*(?:"([^"<>]*)"|'([^'<>]*)'|([^\s<>]+))[^<>]*>(.{0,600}?)<\/a/gis;

/** Those of a page's links, or the target of its redirect, that would sign the crawl out: by their URL or their text. */
export function signOutLinks(url: string, reply: Reply, links: string[] = []): string[] | undefined {
  const content = reply.body && new ResponseContent(reply.headers, reply.body);
  const byText = new Set<string | undefined>();
  for (const [, double, single, bare, inner = ''] of content?.isHtml ? content.html.matchAll(SHORT_LINK) : []) {
    const href = decodeHTMLAttribute(double ?? single ?? bare ?? '');
    const saysSo = SIGN_OUT_TEXT.test(inner.replace(/<[^<>]*>/g, '').trim());
    if (saysSo && !href.startsWith('#')) byText.add(normalizeUrl(href, url));
  }
  const found = links
    .concat(reply.location ?? [])
    .filter((link) => byText.has(link) || SIGN_OUT_URL.test(pathAndQueryOf(link)));
  return found.length > 0 ? found : undefined;
}
