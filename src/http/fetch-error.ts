import { messageOf } from '../model/errors.js';
import { FetchError } from '../model/failure.js';

const TLS_CODES = /CERT|^ERR_(TLS|SSL)_|^UNABLE_TO_|^HOSTNAME_MISMATCH|^INVALID_(CA|PURPOSE)|^EPROTO$/;

export function codeOf(error: unknown): string {
  const { code, cause } = (error ?? {}) as { code?: unknown; cause?: unknown };
  return typeof code === 'string' ? code : cause ? codeOf(cause) : '';
}

/** Names the cause of an error from the network. */
export function toFetchError(error: unknown): FetchError {
  if (error instanceof FetchError) return error;
  if (error instanceof AggregateError && error.errors.length > 0) return toFetchError(error.errors[0]);
  const code = codeOf(error);
  const message = messageOf(error).trim().slice(0, 300);
  if (code === 'ENOTFOUND' || code.startsWith('EAI_')) return new FetchError('dns', message, true);
  if (code.endsWith('TIMEOUT') || code === 'ETIMEDOUT') return new FetchError('timeout', message, true);
  if (/^ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)$/.test(code)) {
    return new FetchError('tls', 'The server does not answer in TLS. Try the URL with http://');
  }
  if (TLS_CODES.test(code)) return new FetchError('tls', `${message} (${code})`);
  if (code === 'UND_ERR_HEADERS_OVERFLOW') return new FetchError('too-large', 'The response headers are too large');
  if (code === 'UND_ERR_INVALID_ARG') return new FetchError('bad-request', message);
  const isUnparsable = error instanceof Error && error.name === 'HTTPParserError' && !/EOF/.test(code + message);
  if (isUnparsable) return new FetchError('protocol', `The response is not valid HTTP: ${message}`);
  return new FetchError('connection', message || code, true);
}
