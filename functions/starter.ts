import type { Context, ScheduledEvent } from 'aws-lambda';
import { handle, type LambdaEvent } from 'hono/aws-lambda';
import { createApi } from '../src/api/app.js';
import { removeCrawlsEndedBefore } from '../src/api/retention.js';
import { awsBackend } from '../src/aws/backend.js';
import { connect } from '../src/aws/stack.js';
import type { CrawlerDefinition } from '../src/model/definition.js';

/** Answers API Gateway. On a stack with a retention it is also called each hour, to delete old crawls. */
export function createHandler(
  crawler?: CrawlerDefinition,
): (event: LambdaEvent | ScheduledEvent, context: Context) => Promise<unknown> {
  const stack = connect(crawler);
  const backend = awsBackend(stack);
  const answer = handle(createApi(backend));
  return (event, context) => {
    stack.begin(context);
    if (!('detail-type' in event)) return answer(event);
    return removeCrawlsEndedBefore(backend, Date.now() - (stack.config.retentionMs ?? Infinity));
  };
}
