import type { Context } from 'aws-lambda';
import { handle, type LambdaEvent } from 'hono/aws-lambda';
import { createApi } from '../src/api/app.js';
import { removeCrawlsEndedBefore } from '../src/api/removal.js';
import { type Firing, fireSchedule } from '../src/api/schedules.js';
import { awsBackend } from '../src/aws/backend.js';
import type { RetentionEvent } from '../src/aws/config.js';
import { connect } from '../src/aws/stack.js';
import type { CrawlerDefinition } from '../src/model/definition.js';

type StarterEvent = LambdaEvent | Firing | RetentionEvent;

/** Answers API Gateway, starts the crawls of schedules, and on a stack with a retention deletes old crawls. */
export function createHandler(
  crawler?: CrawlerDefinition,
): (event: StarterEvent, context: Context) => Promise<unknown> {
  const stack = connect(crawler);
  const backend = awsBackend(stack);
  const answer = handle(createApi(backend));
  return async (event, context) => {
    stack.begin(context);
    if ('requestContext' in event) return answer(event);
    if ('schedule' in event) {
      const result = await fireSchedule(backend, event);
      stack.logger.info('Schedule fired', { schedule: event.schedule, ...result });
      return result;
    }
    return removeCrawlsEndedBefore(backend, Date.now() - (stack.config.retentionMs ?? Infinity), event.schedules);
  };
}
