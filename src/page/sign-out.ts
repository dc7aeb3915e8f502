import type { Reply } from '../model/reply.js';
import { pathAndQueryOf } from '../model/url.js';
import { ResponseContent } from './content.js';
import { LinkResolver } from './links.js';
import { parseMarkup } from './parser.js';

/** As a whole path segment, file name, or parameter name or value, so that an article on logging out is none. */
const SIGN_OUT_URL = /[/?&=]((user|account|do|wp)[-_]?)?(log|sign)[-_]?(out|off)(\.\w+)?([/?&=;]|$)/i;
const SIGN_OUT_TEXT = /^((log|sign)[ -]?(me )?(out|off)|abmelden|(se )?déconne(cter|xion)|cerrar sesión|uitloggen)$/i;

/** Those of a page's links, or the target of its redirect, that would sign the crawl out: by their URL or their text. */
export function signOutLinks(url: string, reply: Reply, links: string[] = []): string[] | undefined {
  const content = reply.body && new ResponseContent(reply.headers, reply.body);
  const byText = new Set(content?.isHtml ? linksThatSaySo(url, content) : []);
  const found = links
    .concat(reply.location ?? [])
    .filter((link) => byText.has(link) || SIGN_OUT_URL.test(pathAndQueryOf(link)));
  return found.length > 0 ? found : undefined;
}

function linksThatSaySo(url: string, content: ResponseContent): (string | undefined)[] {
  const hrefs: string[] = [];
  let base: string | undefined;
  let link: { href: string; text: string } | undefined;
  parseMarkup(content.html, {
    onopentag(name, { href }) {
      if (name === 'base') base ??= href;
      if (name === 'a' && href && !href.startsWith('#')) link = { href, text: '' };
    },
    ontext(text) {
      if (link) link.text += text;
    },
    onclosetag(name) {
      if (name !== 'a' || !link) return;
      if (SIGN_OUT_TEXT.test(link.text.trim())) hrefs.push(link.href);
      link = undefined;
    },
  });
  const resolver = new LinkResolver(url, base, content.linkEncoding);
  return hrefs.map((href) => resolver.resolve(href));
}
