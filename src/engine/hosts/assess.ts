import type { PoliteAccess } from '../../http/access.js';
import type { Failure } from '../../model/failure.js';
import type { QueuedUrl } from '../../model/queued-url.js';
import type { Reply } from '../../model/reply.js';
import type { Likeness } from '../../policy/likeness.js';
import { asksForPassword, isSignInPage, likenessOf } from '../../policy/likeness.js';
import { seconds, statusLine } from '../../policy/retries.js';
import type { Context } from '../context.js';
import type { Host } from './host.js';
import { endsAtSignIn } from './sign-in.js';

/** A request's answer, as the page's scripts left it, with what it says about the host. */
export interface Assessed {
  answer: Reply | Failure;
  likeness?: Likeness;
  message: string;
}

const REFUSALS: Partial<Record<Likeness['kind'], string>> = {
  challenge: 'The site answers with a challenge',
  blocked: 'classify says that the crawl is blocked',
  'logged-out': 'classify says that the crawl is logged out',
};

export async function assess(
  { web }: Context,
  host: Host,
  request: QueuedUrl,
  answer: Reply | Failure,
  access: PoliteAccess,
): Promise<Assessed> {
  if (!('status' in answer)) return { answer, likeness: likenessOf(answer), message: answer.message };
  const verdict = request.role && request.role !== 'unlinked' ? undefined : await web.classify?.(request, answer);
  if (typeof verdict === 'object') return { answer: verdict.failure, message: verdict.failure.message };
  const likeness: Likeness | undefined = verdict ? { kind: verdict } : likenessOf(answer);
  if (likeness && answer.isRendered) likeness.isRendered = true;
  // Only a crawl that is signed in can be signed out.
  if (likeness?.signIn || likeness?.kind === 'page' || likeness?.kind === 'denied') {
    const isSignedIn = web.hasCredentials(request.url, access);
    likeness.signIn = (isSignedIn && (likeness.signIn || asksForPassword(answer))) || undefined;
  }
  // Before a host has served a page, no control can show that the session is gone.
  const isFirst = host.isUnproven && request.url === request.seed && !isSignInPage(request.url);
  if (isFirst && likeness?.signIn && answer.location && (await endsAtSignIn(web, request, answer.location, access))) {
    return { answer, likeness: { kind: 'logged-out' }, message: describe(answer) };
  }
  return { answer, likeness, message: (likeness && REFUSALS[likeness.kind]) ?? describe(answer) };
}

function describe({ status, location, retryAfterMs }: Reply): string {
  if (location) return `Its pages redirect to ${location.replace(/[?#].*/, '').slice(0, 200)}`;
  if (status < 300) return 'Its URLs all give one and the same page';
  return `It answers ${statusLine(status)}${retryAfterMs ? `, with a pause of ${seconds(retryAfterMs)}` : ''}`;
}
