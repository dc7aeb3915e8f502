// What each thread of the pool runs.
import { parentPort } from 'node:worker_threads';
import type { PoolTask } from './pool.js';
import { fromParcel, type TaskAnswer, type TaskCall, toParcel } from './pool-message.js';

const tasks = new Map<string, PoolTask<object, object>>();

async function load(name: string): Promise<PoolTask<object, object>> {
  // The bundler takes in every file that this pattern matches.
  const exported: PoolTask<object, object>[] = Object.values(await import(`../${name}.task.js`));
  const task = exported.find((candidate) => candidate.taskName === name);
  if (!task) throw new Error(`${name}.task.ts exports no task named ${name}`);
  tasks.set(name, task);
  return task;
}

async function answer({ name, input }: TaskCall): Promise<void> {
  try {
    const task = tasks.get(name) ?? (await load(name));
    const output = toParcel(await task.work(fromParcel(input)));
    parentPort?.postMessage({ output } satisfies TaskAnswer, Object.values(output.buffers));
  } catch (error) {
    parentPort?.postMessage({ error } satisfies TaskAnswer);
  }
}

let previous = Promise.resolve();
parentPort?.on('message', (call: TaskCall) => {
  previous = previous.then(() => answer(call));
});
parentPort?.postMessage('ready' satisfies TaskAnswer);
