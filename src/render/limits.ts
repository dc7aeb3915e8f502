const MIB = 1024 * 1024;

/** The fixed limits of rendering. docs/rendering.md explains each. */
export const RENDER_LIMITS = {
  openPages: 6,
  /** A tab is then replaced, which frees what its pages have leaked or stored. */
  pagesPerTab: 200,
  /** A page has settled when it has made no request for this long. */
  quietMs: 500,
  /** How long a page that shows nothing yet, or a click that has brought nothing yet, is given beyond its requests. */
  patienceMs: 2000,
  /** The default of the `scroll` option. */
  scrolls: 10,
  clicks: 200,
  /** From then on, asking again for a path that it has asked for is polling, which nobody waits for. */
  pollingAfterMs: 5000,
  /** For one page, with its clicks and the time that its requests wait for their host's pace. */
  pageMs: 120_000,
  requestsPerPage: 1000,
  bytesPerPage: 128 * MIB,
  cacheBytes: 32 * MIB,
  cacheMs: 10 * 60_000,
} as const;
