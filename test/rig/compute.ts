import { startGateway } from './gateway.js';
import { type FunctionSpec, LambdaHost } from './lambda.js';
import { pollQueue } from './poller.js';
import { type AwsProxy, functionOf } from './proxy.js';
import { jsonReply } from './server.js';
import type { Template } from './template.js';
import type { StackTime } from './time.js';

/** What no emulator does without Docker: runs a stack's functions, and calls them from the queue, the API and Invoke. */
export async function startCompute(template: Template, functions: FunctionSpec[], proxy: AwsProxy, time: StackTime) {
  const host = new LambdaHost(functions, proxy.url, time);
  proxy.services.lambda = async (call) => {
    const { result, error } = await host.invoke(functionOf(call), call.input);
    return error ? jsonReply(error, 200, { 'x-amz-function-error': 'Unhandled' }) : jsonReply(result);
  };
  const stopPolling = pollQueue(template.eventSource(), host, proxy.url);
  const gateway = await startGateway(template, host);

  /** Does what the rule whose logical id has this word in it would do. A rule with no input of its own sends `event`. */
  async function fire(word: string, event?: unknown) {
    const rule = template.all('Events::Rule').find(({ id }) => id.includes(word));
    if (!rule) throw new Error(`The stack has no rule ${word}`);
    const [{ Arn, Input }] = rule.properties.Targets;
    const { result, error } = await host.invoke(Arn, Input ? JSON.parse(Input) : event);
    if (error) throw new Error(error.errorMessage);
    return result as Record<string, string>;
  }

  async function close() {
    gateway.close();
    const stopped = stopPolling();
    host.close();
    await stopped;
  }
  return { host, apiUrl: gateway.url, fire, close };
}
