import { PROBLEM_TYPE } from '../api/problem.js';
import { ConflictError, InputError, NotFoundError } from '../model/errors.js';

export interface Answer {
  status: number;
  headers: Headers;
  body: Buffer;
}

/** A fault that another attempt may not meet. */
export class TransientError extends Error {
  override name = 'TransientError';

  constructor(
    message: string,
    /** The call surely had no effect. */
    readonly wasTurnedAway: boolean,
  ) {
    super(message);
  }
}

const isProblem = ({ headers }: Answer): boolean => headers.get('content-type')?.startsWith(PROBLEM_TYPE) ?? false;

export const isGatewayDenial = (answer: Answer): boolean => answer.status === 403 && !isProblem(answer);

/**
 * A problem's `detail`, or the `message` of API Gateway. Of that only the first line, since after a wrong signature
 * it goes on to quote the request, session token and all.
 */
function reasonIn({ body }: Answer): string | undefined {
  try {
    const { detail, message, Message } = JSON.parse(String(body));
    return detail ?? (message ?? Message)?.split('\n')[0];
  } catch {
    return undefined;
  }
}

/** The API's refusals become the errors that the same input would have met in a folder. */
export function errorOf(answer: Answer, from: string): Error {
  const { status } = answer;
  const reason = reasonIn(answer);
  const told = `${from} answered ${status}${reason ? `: ${reason}` : ''}`;
  if (status === 429 || status >= 500) return new TransientError(told, status === 429);
  if (isGatewayDenial(answer) && reason) {
    return new InputError(`${told}\nCheck the URL, its stage included, and that your AWS identity may call the API.`);
  }
  if (!isProblem(answer)) return new Error(told);
  if (status === 404) return new NotFoundError(reason);
  return status === 409 ? new ConflictError(reason) : new InputError(reason);
}
