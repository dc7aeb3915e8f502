import type { Access } from '../http/access.js';
import type { Failure, RobotsFailure } from '../model/failure.js';
import type { QueuedUrl } from '../model/queued-url.js';
import type { Reading } from '../model/reading.js';
import type { Reply } from '../model/reply.js';

/** The engine's view of the sites and of the user's code. A site's fault is a `Failure`, never a rejection. */
export interface Web {
  /** One request. It follows no redirect. */
  fetch(lead: QueuedUrl, access: Access): Promise<Reply | Failure>;
  /** The text of an origin's robots.txt, which is empty if it has none. */
  robots(origin: string, access: Access): Promise<{ text: string } | RobotsFailure>;
  /** Parses a reply, runs the handlers and packs it for storage. */
  read(lead: QueuedUrl, reply: Reply): Promise<Reading>;
  /** Asks the user's code whether to pass over a request. */
  screen?(lead: QueuedUrl): Promise<Failure | undefined>;
}
