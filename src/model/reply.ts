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
}
