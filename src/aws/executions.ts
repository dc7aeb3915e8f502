import { randomUUID } from 'node:crypto';
import { SendTaskSuccessCommand, SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import { CLIENT_OPTIONS } from './clients.js';
import type { Loop } from './config.js';

const client = new SFNClient(CLIENT_OPTIONS);

/** A run's name says how far it has come, so starting the same stretch twice starts it once. */
function nameOf({ crawl, run, ticks = 0, exportJob }: Loop): string {
  if (run !== undefined) return `${crawl}-run-${run}-tick-${ticks}`;
  return exportJob ? `${crawl}-export-${exportJob}` : `${crawl}-delete-${randomUUID()}`;
}

const ignoring =
  (...names: string[]) =>
  (error: Error): void => {
    if (!names.includes(error.name)) throw error;
  };

export async function startExecution(stateMachineArn: string | undefined, loop: Loop): Promise<void> {
  await client
    .send(new StartExecutionCommand({ stateMachineArn, name: nameOf(loop), input: JSON.stringify(loop) }))
    .catch(ignoring('ExecutionAlreadyExists'));
}

/** Ends the task that waits for this token, unless it is over already. */
export async function completeTask(taskToken: string): Promise<void> {
  await client
    .send(new SendTaskSuccessCommand({ taskToken, output: '{}' }))
    .catch(ignoring('TaskTimedOut', 'TaskDoesNotExist', 'InvalidToken'));
}
