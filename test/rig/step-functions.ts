import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { StateMachine } from 'aws-local-stepfunctions';
import { clientConfig, STATE_MACHINE_CALLER } from './account.js';
import type { Service } from './proxy.js';
import { jsonReply } from './server.js';
import type { Template } from './template.js';
import type { StackTime } from './time.js';

export interface Execution {
  name: string;
  input: string;
  /** The states entered, once more for each retry. AWS bills these, and the start and the end. */
  states: string[];
  status: 'RUNNING' | 'SUCCEEDED' | 'FAILED';
  abort(): void;
}

// aws-local-stepfunctions needs this of Node 22, and nothing else.
Promise.withResolvers ??= () => {
  const settlers = {};
  const promise = new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject }));
  return { promise, ...settlers };
};

const named = (name: string, message: string) => Object.assign(new Error(message), { name });

/** Serves StartExecution and SendTaskSuccess, and runs the synthesized definition in this process on the stack's time. */
export function stepFunctions(template: Template, endpoint: string, time: StackTime) {
  const { arn, properties } = template.one('StepFunctions::StateMachine');
  const definition = JSON.parse(properties.DefinitionString);
  const lambda = new LambdaClient({ ...clientConfig(endpoint, STATE_MACHINE_CALLER), maxAttempts: 1 });
  const executions: Execution[] = [];

  async function invoke(FunctionName: string, input: unknown) {
    const { Payload, FunctionError } = await lambda
      .send(new InvokeCommand({ FunctionName, Payload: JSON.stringify(input) }))
      .catch((error) => Promise.reject(named(`Lambda.${error.name}`, error.message)));
    const output = JSON.parse(Payload?.transformToString() ?? 'null');
    if (FunctionError) throw named(output.errorType, output.errorMessage);
    return output;
  }

  /** By token: what ends each task that waits for one. */
  const waiting = new Map<string, (output: unknown) => void>();

  // biome-ignore lint/suspicious/noExplicitAny: the payload has the shape that the definition gives it
  function invokeAndWait({ FunctionName, Payload, seconds }: any) {
    const taskToken = crypto.randomUUID();
    return new Promise((resolve, reject) => {
      waiting.set(taskToken, resolve);
      setTimeout(() => reject(named('States.Timeout', 'Nobody answered')), time.real(seconds * 1000)).unref();
      invoke(FunctionName, { ...Payload, taskToken }).catch(reject);
    }).finally(() => waiting.delete(taskToken));
  }

  // biome-ignore lint/suspicious/noExplicitAny: each state has its own input
  const handlers: Record<string, (input: any) => Promise<any>> = {};
  for (const name in definition.States) {
    const { Type, Resource, Retry = [], Seconds, SecondsPath, Next } = definition.States[name];
    for (const retrier of Retry) retrier.IntervalSeconds = time.real(retrier.IntervalSeconds ?? 1);
    if (Type === 'Task') handlers[name] = (input) => invoke(Resource, input);
    if (Resource?.endsWith('.waitForTaskToken')) {
      // The library has no tokens, and its timeouts are on the machine's time.
      const { TimeoutSecondsPath, ...state } = definition.States[name];
      const { 'taskToken.$': token, ...Payload } = state.Parameters.Payload;
      if (token !== '$$.Task.Token') throw new Error(`"${name}" does not hand its token to the function`);
      definition.States[name] = {
        ...state,
        Parameters: { ...state.Parameters, Payload, 'seconds.$': TimeoutSecondsPath },
      };
      handlers[name] = invokeAndWait;
    }
    if (Type !== 'Wait') continue;
    // The library's own waits are on the machine's time.
    const Parameters = SecondsPath ? { 'seconds.$': SecondsPath } : { seconds: Seconds };
    definition.States[name] = { Type: 'Task', Parameters, ResultPath: null, Next };
    handlers[name] = ({ seconds }) => time.sleep(seconds * 1000).then(() => null);
  }
  const machine = new StateMachine(definition, { validationOptions: { noValidate: true } });

  async function run(name: string, input: string, executionArn: string) {
    const { abort, result, eventLogs } = machine.run(JSON.parse(input), {
      overrides: { taskResourceLocalHandlers: handlers },
      context: { StateMachine: { Id: arn }, Execution: { Id: executionArn, Name: name, Input: JSON.parse(input) } },
    });
    const execution: Execution = { name, input, states: [], status: 'RUNNING', abort };
    executions.push(execution);
    const status = result.then(
      () => 'SUCCEEDED' as const,
      () => 'FAILED' as const,
    );
    for await (const event of eventLogs) {
      if (event.type === 'StateEntered' || event.type === 'StateRetried') execution.states.push(event.state.name);
    }
    execution.status = await status;
  }

  function completeTask({ taskToken, output }: { taskToken: string; output: string }) {
    waiting.get(taskToken)?.(JSON.parse(output));
    return waiting.delete(taskToken) ? jsonReply({}) : jsonReply({ __type: 'TaskTimedOut' }, 400);
  }

  const service: Service = async ({ action, input: request }) => {
    if (action === 'SendTaskSuccess') return completeTask(request);
    if (action !== 'StartExecution') throw new Error(`The rig's Step Functions has no ${action}`);
    const { name = crypto.randomUUID(), input = '{}' } = request;
    const executionArn = `${arn.replace(':stateMachine:', ':execution:')}:${name}`;
    const namesake = executions.find((execution) => execution.name === name);
    if (!namesake) void run(name, input, executionArn);
    else if (namesake.status !== 'RUNNING' || namesake.input !== input) {
      return jsonReply({ __type: 'ExecutionAlreadyExists' }, 400);
    }
    return jsonReply({ executionArn, startDate: time.now() / 1000 });
  };

  function close() {
    for (const { status, abort } of executions) if (status === 'RUNNING') abort();
    lambda.destroy();
  }
  return { service, executions, close };
}
