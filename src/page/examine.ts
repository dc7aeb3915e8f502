import { headerOf } from '../model/headers.js';
import { LIMITS } from '../model/limits.js';
import type { Settings } from '../model/options.js';
import type { Facts, Outlinks } from '../model/reading.js';
import type { HeaderMap } from '../model/reply.js';
import { paramDropper } from '../policy/drop-params.js';
import { packResponse, type StoredResponse, sha256Of } from '../storage/warc.js';
import { assetsOf } from './assets.js';
import { ResponseContent } from './content.js';
import { robotsDirectives } from './directives.js';
import { LinkResolver } from './links.js';
import { refreshUrl, type ScannedPage, scanHtml } from './scan.js';
import { isShell } from './shell.js';

// The work on a body that needs none of the user's code. It is most of a crawl's CPU time.

const LONGEST_TEXT = 2000;

export interface Packed {
  bodyHash: string;
  warc: Buffer;
}

export interface Parsed {
  facts: Facts;
  /** Only a 2xx reply has the rest. */
  outlinks?: Outlinks;
  base?: string;
  /** The HTML is only a shell for scripts. */
  isShell?: boolean;
}

export interface ParseOptions
  extends Pick<Settings, 'images' | 'userAgent' | 'dropParams' | 'autoLinks' | 'ignoreRobots' | 'checkAssets'> {
  keepsRoutes?: boolean;
}

export const contentTypeOf = (headers: HeaderMap): string | undefined =>
  headerOf(headers, 'content-type')?.slice(0, LONGEST_TEXT);

export function pack(response: StoredResponse): Packed {
  const bodyHash = sha256Of(response.body);
  return { bodyHash, warc: packResponse(response, bodyHash) };
}

export function parse({ url, status, headers, body }: StoredResponse, settings: ParseOptions): Parsed {
  const facts: Facts = { contentType: contentTypeOf(headers), bytes: body.length };
  if (status >= 300) return { facts };
  const content = new ResponseContent(headers, body);
  const page: ScannedPage = content.isHtml
    ? scanHtml(content.html, { images: settings.images, isXml: content.isXhtml })
    : { links: [], images: [], directives: [] };
  const refresh = refreshUrl(headerOf(headers, 'refresh') ?? '');
  const resolver = new LinkResolver(url, page.base, content.linkEncoding, settings.keepsRoutes);
  const { noindex, nofollow } = robotsDirectives(headers, page.directives, settings.userAgent);
  const hrefs = page.links.concat(refresh ?? [], page.images);
  const outlinks: Outlinks = resolver.resolveAll(hrefs, paramDropper(settings.dropParams));
  if (!settings.autoLinks) outlinks.unfollowed = 'no-auto-links';
  else if (nofollow && !settings.ignoreRobots) outlinks.unfollowed = 'nofollow';
  if (settings.checkAssets) outlinks.assets = resolver.resolveAll(assetsOf(content), (asset) => asset).links;
  facts.title = tidy(page.title);
  facts.description = tidy(page.description);
  facts.canonical = page.canonical && resolver.resolve(page.canonical)?.slice(0, LIMITS.urlLength);
  facts.noindex = content.isHtml || noindex ? noindex : undefined;
  return { facts, outlinks, base: resolver.base, isShell: isShell(content) };
}

/** On one line, and a copy: a slice would keep the whole page in memory. */
function tidy(text: string | undefined): string | undefined {
  const line = text?.replace(/[\t\n\f\r ]+/g, ' ').trim();
  return line && Buffer.from(line.slice(0, LONGEST_TEXT)).toString();
}
