/** The limits of the HTTP API. docs/http-api.md lists them. */
export const API_LIMITS = {
  /** Lambda carries 6 MiB of JSON, in which a body is one string. Escapes can double its size. */
  payloadBytes: 3_000_000,
  /** In one start or resume, which has 29 seconds on AWS. */
  seeds: 2_000_000,
  seedLists: 200,
  exportsPerRun: 10,
  exportsPerCrawl: 100,
  idempotencyKeyLength: 255,
  /** A listing that has searched for this long answers with what it has, and a cursor. */
  searchMs: 5000,
  /** How long a stack works on a check, a `why` or an export. API Gateway cuts a call off after 29 seconds. */
  stackWorkMs: 24_000,
  /** A stack cannot stream, so it holds a download in memory. */
  stackExportBytes: 64e6,
} as const;
