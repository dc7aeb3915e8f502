import { FetchError } from '../model/failure.js';
import type { Reply } from '../model/reply.js';
import { domainOf, hostOf } from '../model/url.js';
import { isServerTrouble } from '../policy/retries.js';

/** In a message, which is stored. */
const LONGEST_URL = 300;

interface Loss {
  message: string;
  /** It is the page's own site that failed, in a way that another attempt may not meet. */
  isTemporary: boolean;
}

const siteOf = (url: string): string => domainOf(hostOf(url));

export const isSameSite = (url: string, other: string): boolean => siteOf(url) === siteOf(other);

/** The scripts and the data that one page has asked for, and has not got. */
export class LostRequests {
  /** By URL. */
  readonly #losses = new Map<string, Loss>();
  #recent = new Set<string>();

  constructor(private readonly pageUrl: string) {}

  /** Describes one that another attempt may bring. */
  get temporary(): string | undefined {
    return [...this.#losses.values()].find(({ isTemporary }) => isTemporary)?.message;
  }

  /** Describes any one. Most pages lose a tracker or the like, so this matters only to a page that stays empty. */
  get any(): string | undefined {
    return [...this.#losses.values()][0]?.message;
  }

  /** Whether a temporary one has come since `startOver`. */
  get isRecent(): boolean {
    return [...this.#recent].some((url) => this.#losses.get(url)?.isTemporary);
  }

  startOver(): void {
    this.#recent = new Set();
  }

  answered(url: string, { status }: Reply): void {
    if (isServerTrouble(status)) this.#add(url, `gave HTTP ${status}`, true);
    else this.#losses.delete(url);
  }

  failed(url: string, error: unknown): void {
    if (error instanceof FetchError) this.#add(url, `failed: ${error.message}`, error.retry);
  }

  unsent(url: string): void {
    this.#add(url, 'was not sent, as its URL is too long or its body is not text', false);
  }

  socketRefused(url: string): void {
    this.#add(url, 'is a WebSocket, which is not opened', false);
  }

  timedOut(url: string): void {
    this.#add(url, 'was not answered in time', true);
  }

  #add(url: string, what: string, mayRetry: boolean): void {
    this.#losses.set(url, {
      message: `${url.slice(0, LONGEST_URL)} ${what}`,
      isTemporary: mayRetry && isSameSite(url, this.pageUrl),
    });
    this.#recent.add(url);
  }
}
