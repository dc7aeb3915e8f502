import { InputError, messageOf } from '../model/errors.js';
import { FetchError } from '../model/failure.js';

const TLS_CODES = /CERT|^ERR_(TLS|SSL)_|^UNABLE_TO_|^HOSTNAME_MISMATCH|^INVALID_(CA|PURPOSE)|^EPROTO$/;

export function codeOf(error: unknown): string {
  const { code, cause } = (error ?? {}) as { code?: unknown; cause?: unknown };
  return typeof code === 'string' ? code : cause ? codeOf(cause) : '';
}

/** This machine could not open a socket or look up a name. Without a free file descriptor, a lookup says `EBUSY`. */
export const isShortage = (error: unknown): boolean => /^(EMFILE|ENFILE|EBUSY|ENOMEM|EAI_MEMORY)$/.test(codeOf(error));

/** A fault of this machine. It says nothing about a page, so it is never recorded for one. */
export class ShortageError extends Error {
  override name = 'ShortageError';
}

/** Names the cause of an error from the network. An error that is not the network's is thrown. */
export function toFetchError(error: unknown): FetchError {
  if (error instanceof FetchError) return error;
  if (error instanceof InputError) throw error;
  if (isShortage(error)) {
    const advice = 'Lower the concurrency, or raise the limit on open files';
    throw new ShortageError(`This machine has run out of sockets or memory (${codeOf(error)}). ${advice}`, {
      cause: error,
    });
  }
  if (error instanceof AggregateError && error.errors.length > 0) return toFetchError(error.errors[0]);
  const code = codeOf(error);
  const message = messageOf(error).trim().slice(0, 300);
  if (code === 'ENOTFOUND' || code.startsWith('EAI_')) return new FetchError('dns', message, true);
  if (code === 'ETIMEDOUT') return new FetchError('timeout', message, true);
  if (/^ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)$/.test(code)) {
    return new FetchError('tls', 'The server does not answer in TLS. Try the URL with http://');
  }
  if (TLS_CODES.test(code)) return new FetchError('tls', `${message} (${code})`);
  if (code === 'HPE_HEADER_OVERFLOW') return new FetchError('too-large', 'The response headers are too large');
  if (code.startsWith('HPE_') && !code.includes('EOF')) {
    return new FetchError('protocol', `The response is not valid HTTP: ${message}`);
  }
  if (error instanceof TypeError) return new FetchError('bad-request', message);
  return new FetchError('connection', message || code, true);
}
