export interface Failure {
  reason: string;
  message: string;
  /** Another attempt may end otherwise. */
  retry?: boolean;
  /** Left alone on purpose. */
  skipped?: boolean;
}

/** A request that gave no usable response. */
export class FetchError extends Error {
  override name = 'FetchError';

  constructor(
    /** The stable word for the record: `timeout`, `dns`, `tls`, `connection`, `too-large` and so on. */
    readonly reason: string,
    message: string,
    readonly retry: boolean = false,
  ) {
    super(message);
  }
}

export function toFailure({ reason, message, retry }: FetchError): Failure {
  return { reason, message, retry, skipped: reason === 'private-address' };
}

export interface RobotsFailure extends Failure {
  retryAfterMs?: number;
}
