import type { Settings } from '../model/options.js';
import type { Provenance } from '../model/queued-url.js';
import { domainOf, hostOf, originOf, pathAndQueryOf, pathOf } from '../model/url.js';

export interface Scope {
  /** For people. */
  name: string;
  contains(url: string): boolean;
}

/** A host and its `www.` twin are one site. */
function siteOf(url: string): string {
  const host = hostOf(url);
  return host.startsWith('www.') ? host.slice(4) : host;
}

/** The scope of the seed that led to a page. */
export function scopeOf(
  kind: Settings['scope'],
  { seed, scopeUrl = seed }: Pick<Provenance, 'seed' | 'scopeUrl'>,
): Scope {
  if (kind === 'any') return { name: 'anywhere', contains: () => true };
  const site = siteOf(scopeUrl);
  // A seed that redirects to another domain often lands on one corner of a very large site.
  const leftDomain = scopeUrl !== seed && domainOf(hostOf(scopeUrl)) !== domainOf(hostOf(seed));
  if (kind === 'prefix' || leftDomain) {
    const folder = pathOf(scopeUrl).replace(/[^/]*$/, '');
    return {
      name: `the folder ${originOf(scopeUrl)}${folder}`,
      contains: (url) => siteOf(url) === site && pathAndQueryOf(url).startsWith(folder),
    };
  }
  if (kind === 'host') return { name: `the host ${site}`, contains: (url) => siteOf(url) === site };
  const domain = domainOf(hostOf(scopeUrl));
  return { name: `the domain ${domain}`, contains: (url) => siteOf(url) === site || domainOf(hostOf(url)) === domain };
}
