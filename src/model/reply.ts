export type HeaderMap = Record<string, string | string[] | undefined>;

export interface Reply {
  status: number;
  /** With names in lower case. */
  headers: HeaderMap;
  /** Decompressed. Absent if it was not wanted. */
  body?: Buffer;
  /** The same body as it was sent, if that was compressed. */
  compressed?: Buffer;
  /** Of a redirect: absolute. */
  location?: string;
  retryAfterMs?: number;
  /** A browser ran the page. */
  isRendered?: true;
  /** Why the rendered page lacks some of what it would show. */
  incomplete?: string;
  /**
   * The URL gave a page a moment ago. Now it gives this, and so did the data that the page was loading. That is as
   * good as a control page's proof of a block or a lost login.
   */
  isInterruption?: true;
}
