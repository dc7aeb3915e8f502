import { getDomain } from 'tldts';

/** An http(s) URL as a browser would request it, without fragment and credentials; else `undefined`. */
export function normalizeUrl(input: string, base?: string): string | undefined {
  const url = URL.parse(input, base);
  if (!url || (url.protocol !== 'http:' && url.protocol !== 'https:')) return undefined;
  if (url.username || url.password) url.username = url.password = '';
  return withoutFragment(url.href);
}

/** A fragment that starts with `/` or `!`, with its `#`; else ''. An app shows a page of its own for each such route. */
export function routeOf(href: string): string {
  const mark = href.indexOf('#');
  return mark >= 0 && /[/!]/.test(href.charAt(mark + 1)) ? new URL(href.slice(mark), 'http://host/').hash : '';
}

export function withoutFragment(url: string): string {
  const mark = url.indexOf('#');
  return mark < 0 ? url : url.slice(0, mark);
}

// The functions below take normalized URLs, and cut them without parsing again.

const pathStart = (url: string): number => url.indexOf('/', 'https://'.length);

export const originOf = (url: string): string => url.slice(0, pathStart(url));

/** With the port, unless that is the scheme's default. */
export const hostOf = (url: string): string => url.slice(url.indexOf(':') + 3, pathStart(url));

export const pathAndQueryOf = (url: string): string => withoutFragment(url).slice(pathStart(url));

export function pathOf(url: string): string {
  const path = pathAndQueryOf(url);
  const query = path.indexOf('?');
  return query < 0 ? path : path.slice(0, query);
}

/** The registrable domain of a host. An address, or a name such as `localhost`, is its own. */
export function domainOf(host: string): string {
  const name = host.replace(/:\d+$/, '');
  return getDomain(name, { allowPrivateDomains: true, extractHostname: false }) ?? name;
}
