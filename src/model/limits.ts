const KIB = 1024;
const MIB = KIB * KIB;
const MINUTE = 60_000;

/** The fixed limits. docs/limits.md explains each. */
export const LIMITS = {
  urlLength: 8 * KIB,
  hostLength: 260,
  pathSegments: 100,
  /** A run of path segments that stands this many times in a row is a trap. */
  pathRepeats: 4,
  linksPerPage: 100_000,
  /** Of all the links of a page or a sitemap together, once they are absolute. */
  linkCharacters: 16 * MIB,
  redirects: 20,
  headerBytes: 256 * KIB,
  /** A request as JSON, with its `meta`, headers and body. */
  requestBytes: 64 * KIB,
  /** A crawl's options as JSON. */
  optionBytes: 128 * KIB,
  /** What handlers emit for one page, as JSON. */
  dataBytes: 4 * MIB,
  handlerMs: 2 * MINUTE,
  /** An intermediate certificate that a server fails to send. */
  certificateBytes: 64 * KIB,
  robotsBytes: 512 * KIB,
  robotsRedirects: 5,
  robotsAgeMs: 24 * 60 * MINUTE,
  sitemapBytes: 50 * MIB,
  /** The longest `Crawl-delay` or `Retry-After` that is waited for. */
  delayMs: 15 * MINUTE,
  /** Bodies that one worker holds before their segment is committed. */
  bodyBudgetBytes: 64 * MIB,
} as const;
