import type { Failure } from '../model/failure.js';
import type { Reply } from '../model/reply.js';
import { digest } from '../model/request.js';
import { isServerTrouble, LONG_PAUSE_MS } from './retries.js';

// An outage, a block and a lost login all show as many URLs that give alike answers. This file says what is alike.

/** What an answer looks like, apart from the ids and clocks that differ each time. */
export interface Likeness {
  /**
   * - `silent`: no answer, or a server error. `busy`: a request to slow down. `pause`: one to stay away for long.
   * - `page`, `redirect`, `denied` (401 or 403): suspect only if several in a row are alike.
   * - `challenge`: a header says that it is one. `blocked`, `logged-out`: the user's `classify` says so.
   */
  kind: 'silent' | 'busy' | 'pause' | 'page' | 'redirect' | 'denied' | 'challenge' | 'blocked' | 'logged-out';
  mark?: string;
  bytes?: number;
  /** It asks the visitor to sign in. */
  signIn?: true;
  isRendered?: true;
}

const SILENT_REASONS = ['dns', 'connection', 'timeout'];
/** Set by Cloudflare, AWS WAF and Vercel. */
const CHALLENGE_HEADERS = ['cf-mitigated', 'x-amzn-waf-action', 'x-vercel-mitigated'];
/** The first is enough to suspect a login, and the second to be sure of one. */
const SIGN_IN_URL = /log[-_]?[io]n|sign[-_]?[io]n|auth|\bsso\b|session|anmeld|connexion/i;
const SIGN_IN_PAGE = /[/.](log|sign)[-_]?[io]n([/.?]|$)/i;
const PASSWORD_FIELD = /type\s*=\s*["']?password/i;

/** A word with a digit or a slash in it may be a reference number, a time, or the URL that was asked for. */
const VARYING_WORD = / [^ \d/]*[\d/][^ ]*/g;

/** A page up to this size is known by its text, and a larger one by its title. */
const SMALL_BYTES = 4096;
const TITLE_WITHIN_BYTES = 16_384;

export const isSilence = ({ reason }: Failure): boolean => SILENT_REASONS.includes(reason);

/** The host is not serving at all. */
export const isAway = (likeness?: Likeness): boolean =>
  likeness?.kind === 'silent' || likeness?.kind === 'busy' || likeness?.kind === 'pause';

/** One such answer is enough to know that it is no page. */
export const isRefusal = (likeness?: Likeness): boolean =>
  likeness?.kind === 'challenge' || likeness?.kind === 'blocked' || likeness?.kind === 'logged-out';

export function isAlike(a: Likeness | undefined, b: Likeness | undefined): boolean {
  if (!a || !b) return false;
  if (isAway(a) && isAway(b)) return (a.kind === 'pause') === (b.kind === 'pause');
  const [small, large] = [Math.min(a.bytes ?? 0, b.bytes ?? 0), Math.max(a.bytes ?? 0, b.bytes ?? 0)];
  return a.kind === b.kind && a.mark === b.mark && large <= small * 1.1 + 200;
}

/** `undefined` for an answer that no outage or block looks like, such as a 404. */
export function likenessOf(answer: Reply | Failure): Likeness | undefined {
  if (!('status' in answer)) return isSilence(answer) ? { kind: 'silent' } : undefined;
  const { status, headers, body, location, retryAfterMs } = answer;
  const isChallenge = (name: string): boolean => /challenge|captcha/i.test(String(headers[name] ?? ''));
  if (CHALLENGE_HEADERS.some(isChallenge)) return { kind: 'challenge' };
  if ((retryAfterMs ?? 0) > LONG_PAUSE_MS) return { kind: 'pause' };
  if (isServerTrouble(status)) return { kind: status === 429 || retryAfterMs !== undefined ? 'busy' : 'silent' };
  if (location) {
    const signIn = SIGN_IN_URL.test(location) || undefined;
    return { kind: 'redirect', mark: redirectMark(location), signIn };
  }
  if (status === 401 || status === 403) return { kind: 'denied', signIn: status === 401 || undefined };
  return status < 300 && body ? pageLikeness(body) : undefined;
}

/** Without the query, which often says where to go back to. */
export const redirectMark = (url: string): string => digest(url.replace(/[?#].*/, '')).slice(0, 8);

export const isSignInPage = (url: string): boolean => SIGN_IN_PAGE.test(url);

export const asksForPassword = ({ body }: Reply): boolean =>
  PASSWORD_FIELD.test(body?.toString('latin1', 0, 256 * 1024) ?? '');

function pageLikeness(body: Buffer): Likeness {
  const text = body.length <= SMALL_BYTES ? textOf(body.toString('latin1')) : titleOf(body);
  const words = ` ${text.replace(/\s\s+|[^\S ]/g, ' ')}`.replace(VARYING_WORD, '').slice(1);
  return { kind: 'page', mark: digest(words).slice(0, 8), bytes: body.length };
}

/** With the names of its tags, so that pages of one text and another build differ. */
const textOf = (html: string): string =>
  html.replace(/<(script|style)\b.*?(<\/\1|$)/gis, '').replace(/<(\/?\w*)[^<>]*>/g, ' $1. ');

/** Most titles stand near the start, and this is asked of every page. */
function titleOf(body: Buffer): string {
  const within = (bytes: number): string | undefined =>
    /<title[^<>]*>([^<]*)</i.exec(body.toString('latin1', 0, bytes))?.[1];
  return within(1024) ?? within(TITLE_WITHIN_BYTES) ?? '';
}
