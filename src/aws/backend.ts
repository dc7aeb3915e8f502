import type { Backend } from '../api/backend.js';
import { ownerOf } from './config.js';
import { startExecution } from './executions.js';
import type { Stack } from './stack.js';
import { wakeLoop } from './wake.js';

/** The HTTP API on a stack. */
export function awsBackend(stack: Stack): Backend {
  const { config, ports, program, logger } = stack;
  const { lanes, stateMachine } = config;

  return {
    ...ports,
    lanes,
    owner: ownerOf(config),
    program,
    launch: ({ id, run }) => startExecution(stateMachine, { crawl: id, run }),
    wake: (id) => wakeLoop(stack, id),
    exporter: {
      launch: (crawl, exportJob) => startExecution(stateMachine, { crawl, exportJob }),
      locationOf: (crawl) => stack.exports.locationOf(crawl),
    },
    remove: (id) => startExecution(stateMachine, { crawl: id }),
    links: ports.blobs,
    log: (message, error) => logger.error(message, { error }),
  };
}
