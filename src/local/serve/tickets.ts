import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { problem } from '../../api/problem.js';

/** A browser may have to start first. */
const LIFE_MS = 60_000;

/** A browser that follows a link sends no token. A ticket is a secret address that gives one response, once. */
export class Tickets {
  readonly #waiting = new LRUCache<string, Response>({
    max: 100,
    ttl: LIFE_MS,
    ttlAutopurge: true,
    dispose(response, _, reason) {
      if (reason !== 'delete') response.body?.cancel().catch(() => {});
    },
  });

  /** Returns the address, relative to the console's. */
  issue(response: Response): string {
    const ticket = randomUUID();
    this.#waiting.set(ticket, response);
    return `console/tickets/${ticket}`;
  }

  redeem(ticket: string): Response {
    const response = this.#waiting.get(ticket);
    this.#waiting.delete(ticket);
    return response ?? problem(404, 'This link works only once, and for a minute');
  }
}
