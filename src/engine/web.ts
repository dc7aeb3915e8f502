import type { PoliteAccess } from '../http/access.js';
import type { Failure, RobotsFailure } from '../model/failure.js';
import type { QueuedUrl } from '../model/queued-url.js';
import type { Reading } from '../model/reading.js';
import type { Reply } from '../model/reply.js';
import type { Classifier } from '../page/classify.js';

/** The engine's view of the sites and of the user's code. A site's fault is a `Failure`, never a rejection. */
export interface Web {
  /** One request. It follows no redirect. */
  fetch(request: QueuedUrl, access: PoliteAccess): Promise<Reply | Failure>;
  /** Runs a fetched page's scripts, if it needs that. `cookieVersion` is that of the cookies it was requested with. */
  render?(request: QueuedUrl, reply: Reply, access: PoliteAccess, cookieVersion: number): Promise<Reply | Failure>;
  /** The text of an origin's robots.txt, which is empty if it has none. */
  robots(origin: string, access: PoliteAccess): Promise<{ text: string } | RobotsFailure>;
  /** Parses a reply, runs the handlers and packs it for storage. */
  read(request: QueuedUrl, reply: Reply, access: PoliteAccess): Promise<Reading>;
  /** Whether two WARC records of a page, whose bytes differ, have the same main content. */
  hasSameContent(url: string, before: Buffer, after: Buffer): Promise<boolean>;
  /** Whether requests to a URL are signed in. */
  hasCredentials(url: string, access: PoliteAccess): boolean;
  /** The user's `shouldFetch`, `classify` and `login`. */
  screen?(request: QueuedUrl): Promise<Failure | undefined>;
  classify?: Classifier;
  login?(origin: string, access: PoliteAccess): Promise<Failure | undefined>;
}
