import { hash, timingSafeEqual } from 'node:crypto';
import { problem } from '../../api/problem.js';

// Who may call `serve` and `ui`.

/** Any port, so that a tunnel may lead here. */
const LOOPBACK_HOST = /^(?:127(?:\.\d+){3}|localhost|\[::1\])(?::\d+)?$/i;

/** The console's page and the health check hold no data. A ticket is a secret of its own. */
const NEEDS_NO_TOKEN = /^\/(?:healthz|console\/tickets\/[\w-]+)?$/;

export const isLoopbackHost = (host: string): boolean => LOOPBACK_HOST.test(host);

/**
 * Any web page can make its visitor's browser call a port on loopback. The browser then says where the call comes
 * from, unless the page has pointed its own name at loopback. That shows in `Host`, and does not get it a token.
 */
export function refusalOf(request: Request, token: string | undefined): Response | undefined {
  const { pathname } = new URL(request.url);
  if (token === undefined && !isLoopbackHost(request.headers.get('host') ?? '')) {
    return problem(403, 'Call this server as 127.0.0.1 or localhost');
  }
  const opensConsole = pathname === '/' && request.headers.get('sec-fetch-dest') === 'document';
  if (isFromOtherPage(request) && !opensConsole) return problem(403, 'This server takes no calls from other web pages');
  if (token === undefined || NEEDS_NO_TOKEN.test(pathname) || hasToken(request, token)) return undefined;
  return problem(401, "The token is missing or wrong. The command line takes this server's from RIPPLECRAWL_TOKEN.", {
    'www-authenticate': 'Bearer',
  });
}

/** Browsers send `Sec-Fetch-Site` only to loopback and over HTTPS. */
function isFromOtherPage({ headers }: Request): boolean {
  const [site, origin] = [headers.get('sec-fetch-site'), headers.get('origin')];
  if (site !== null) return site !== 'none' && site !== 'same-origin';
  return origin !== null && URL.parse(origin)?.host !== headers.get('host');
}

function hasToken({ headers }: Request, token: string): boolean {
  const [, given = ''] = /^Bearer +(.+)$/i.exec(headers.get('authorization') ?? '') ?? [];
  return timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', token, 'buffer'));
}
