import { STATUS_CODES } from 'node:http';
import { ConflictError, InputError, NotFoundError } from '../model/errors.js';

export const PROBLEM_TYPE = 'application/problem+json';

/** A refusal whose status is none of those that the engine's errors stand for. */
export class Refusal extends InputError {
  override name = 'Refusal';

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** An RFC 9457 problem document. */
export function problem(status: number, detail: string, headers: Record<string, string> = {}): Response {
  const document = { type: 'about:blank', title: STATUS_CODES[status], status, detail };
  return new Response(JSON.stringify(document), { status, headers: { 'content-type': PROBLEM_TYPE, ...headers } });
}

export function httpStatusOf(error: InputError): number {
  if (error instanceof Refusal) return error.status;
  if (error instanceof NotFoundError) return 404;
  return error instanceof ConflictError ? 409 : 400;
}
