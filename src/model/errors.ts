/** The caller's input is wrong. The message names the cause and, where it can, what to do. */
export class InputError extends Error {
  override name = 'InputError';
}

/** The input is well formed, but the crawl is in a state that does not allow it. */
export class ConflictError extends InputError {
  override name = 'ConflictError';
}

export class NotFoundError extends InputError {
  override name = 'NotFoundError';
}

/** Another worker has the lane. What this one has not committed is dropped, and fetched again there. */
export class LeaseLost extends Error {
  override name = 'LeaseLost';
  override message = 'Another worker took the lane over';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Some of a crawl's files are cut or missing. All that the others hold has been read. */
export class DamagedCrawlError extends Error {
  override name = 'DamagedCrawlError';

  constructor(readonly files: string[]) {
    const advice = 'To fetch again what they held, resume the crawl with --retry-failed.';
    super(`These files of the crawl are cut, damaged or missing: ${files.join(', ')}\n${advice}`);
  }
}
