import type { Context, EventBridgeEvent } from 'aws-lambda';
import { advance } from '../src/aws/advance.js';
import type { LoopStep } from '../src/aws/config.js';
import { fail } from '../src/aws/ending.js';
import { connect } from '../src/aws/stack.js';
import type { CrawlerDefinition } from '../src/model/definition.js';

type ExecutionLost = EventBridgeEvent<string, { status: string; input: string }>;

/** Runs the state machine's steps, and hears from EventBridge of an execution that failed or was aborted. */
export function createHandler(
  crawler?: CrawlerDefinition,
): (event: LoopStep | ExecutionLost, context: Context) => Promise<unknown> {
  const stack = connect(crawler);
  return (event, context) => {
    const deadline = stack.begin(context);
    if ('step' in event) return advance(stack, event, deadline);
    return fail(stack, JSON.parse(event.detail.input), `Its execution ended as ${event.detail.status}`);
  };
}
