import type { Context, SQSEvent } from 'aws-lambda';
import { fetchTurn } from '../src/aws/fetch-turn.js';
import { connect } from '../src/aws/stack.js';
import { tuneV8 } from '../src/engine/tune-v8.js';
import type { CrawlerDefinition } from '../src/model/definition.js';

/** Works the turn that a message from the queue names. */
export function createHandler(crawler?: CrawlerDefinition): (event: SQSEvent, context: Context) => Promise<void> {
  tuneV8(crawler !== undefined);
  const stack = connect(crawler, { isFetcher: true });
  return async ({ Records }, context) => {
    const deadline = stack.begin(context);
    for (const { body } of Records) await fetchTurn(stack, JSON.parse(body), deadline);
  };
}
