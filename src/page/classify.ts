import { inspect } from 'node:util';
import type { Hooks } from '../model/definition.js';
import { InputError } from '../model/errors.js';
import type { Failure } from '../model/failure.js';
import { DEFAULTS } from '../model/options.js';
import type { QueuedUrl } from '../model/queued-url.js';
import type { Reply } from '../model/reply.js';
import { parse } from './examine.js';
import { runUserCode } from './user-code.js';

export type Classifier = (
  request: QueuedUrl,
  reply: Reply,
) => Promise<'blocked' | 'logged-out' | undefined | { failure: Failure }>;

/** Returns the function that asks the user's `classify` hook about a reply. Without the hook, it never objects. */
export function createClassifier({ classify }: Hooks): Classifier {
  if (!classify) return async () => undefined;
  return async (request, reply) => {
    const { withPageContext } = await import('./hook-context.js');
    const { status, location, body = Buffer.alloc(0) } = reply;
    const headers = { ...reply.headers };
    return runUserCode(async () => {
      // A block page often has an error status, and its title and links are wanted all the same.
      const parsed = parse({ url: request.url, status: 200, headers, body }, DEFAULTS);
      const verdict = await withPageContext(request, { status, headers, body }, parsed, async (context) =>
        classify(Object.assign(context, { status, headers, location })),
      );
      if (!verdict || verdict === 'blocked' || verdict === 'logged-out') return verdict || undefined;
      throw new InputError(`classify must return 'blocked', 'logged-out' or nothing, not ${inspect(verdict)}`);
    });
  };
}
