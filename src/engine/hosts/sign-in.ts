import type { PoliteAccess } from '../../http/access.js';
import type { QueuedUrl } from '../../model/queued-url.js';
import { asksForPassword, isSignInPage } from '../../policy/likeness.js';
import type { Web } from '../web.js';

const MOST_HOPS = 5;

/**
 * Whether a seed's redirect ends at a page for signing in. It takes requests to tell, since a site may also send a
 * visitor whom it knows through its login and back. They keep to robots.txt and the pace, and make no record.
 */
export async function endsAtSignIn(
  web: Web,
  seed: QueuedUrl,
  location: string,
  access: PoliteAccess,
): Promise<boolean> {
  let url = location;
  for (let hops = 0; hops < MOST_HOPS && url !== seed.url && /^https?:/.test(url); hops++) {
    const request: QueuedUrl = { url, depth: 0, seed: seed.url };
    const answer = await access.politely(url, access.signal, (own) => web.fetch(request, own));
    // Sites often close their login to crawlers.
    if (!answer) return isSignInPage(url);
    if (!('status' in answer)) return false;
    if (!answer.location) return isSignInPage(url) || asksForPassword(answer);
    url = answer.location;
  }
  return false;
}
