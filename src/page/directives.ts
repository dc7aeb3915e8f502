import { valuesOf } from '../model/headers.js';
import type { HeaderMap } from '../model/reply.js';
import { productToken } from '../policy/robots.js';

/** Directives that take a value, and so look like the name of a crawler. */
const VALUED = /^(max-[a-z-]+|unavailable_after)$/;

/** What `<meta name=robots>` and `X-Robots-Tag` ask of this crawler. */
export function robotsDirectives(
  headers: HeaderMap,
  metas: [name: string, content: string][],
  userAgent: string,
): { noindex: boolean; nofollow: boolean } {
  const token = productToken(userAgent);
  const words = metas.flatMap(([name, content]) => (name === 'robots' || name === token ? content.split(',') : []));
  for (const header of valuesOf(headers['x-robots-tag'])) {
    let isForUs = true;
    for (const part of header.toLowerCase().split(',')) {
      const [, agent, rest = part] = /^\s*([\w-]+)\s*:(.*)/.exec(part) ?? [];
      if (agent && VALUED.test(agent)) continue;
      if (agent) isForUs = agent === token;
      if (isForUs) words.push(rest);
    }
  }
  const asked = new Set(words.flatMap((word) => (word.includes(':') ? [] : word.split(/\s+/))));
  return { noindex: asked.has('noindex') || asked.has('none'), nofollow: asked.has('nofollow') || asked.has('none') };
}
