import { CreateQueueCommand } from '@aws-sdk/client-sqs';
import { startEmulators } from '../support/emulators.js';
import { arnOf } from './account.js';
import { discard, type RigProps, synthesize } from './cdk.js';
import { startCompute } from './compute.js';
import { startProxy } from './proxy.js';
import { jsonReply } from './server.js';
import { stepFunctions } from './step-functions.js';
import type { Template } from './template.js';
import type { StackTime } from './time.js';

/** A stack with one `Crawler`, which may crawl loopback. */
export const startEmulatedStack = (props: RigProps, time: StackTime) =>
  runOnEmulators(synthesize('Emulated', { allowRanges: ['127.0.0.0/8'], ...props }), time);

/** Runs a stack on the emulators from npm, which are much faster than moto and have no CloudFormation. */
export async function runOnEmulators(synthesis: Promise<Template>, time: StackTime) {
  const [template, emulators, proxy] = await Promise.all([synthesis, startEmulators(), startProxy()]);
  const { tableName, bucketName } = await emulators.createResources('crawls');
  const { refs } = template;
  refs.set(template.one('DynamoDB::Table').id, tableName);
  for (const { id } of template.all('S3::Bucket')) refs.set(id, bucketName);
  for (const { id } of template.all('StepFunctions::StateMachine')) refs.set(id, arnOf('states', `stateMachine:${id}`));
  for (const { id } of template.all('SQS::Queue')) {
    refs.set(id, String((await emulators.clients.sqs.send(new CreateQueueCommand({ QueueName: id }))).QueueUrl));
  }

  const machine = stepFunctions(template, proxy.url, time);
  const events: { DetailType: string; Detail: string }[] = [];
  Object.assign(proxy.services, emulators.endpoints);
  proxy.services.states = machine.service;
  proxy.services.events = async ({ input: { Entries } }) => {
    events.push(...Entries);
    return jsonReply({ FailedEntryCount: 0, Entries: Entries.map(() => ({ EventId: crypto.randomUUID() })) });
  };
  const compute = await startCompute(template, template.functions(), proxy, time);

  async function close() {
    machine.close();
    await compute.close();
    await proxy.close();
    await Promise.all([emulators.close(), discard(template)]);
  }
  return {
    ...compute,
    template,
    layers: proxy.layers,
    executions: machine.executions,
    events,
    endpoint: proxy.url,
    close,
  };
}

export type EmulatedStack = Awaited<ReturnType<typeof startEmulatedStack>>;
