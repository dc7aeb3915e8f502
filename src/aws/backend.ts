import type { Backend } from '../api/backend.js';
import { Refusal } from '../api/problem.js';
import type { Program } from '../model/program.js';
import { startExecution } from './executions.js';
import type { Stack } from './stack.js';

/** The HTTP API on a stack. */
export function awsBackend({ config, ports, program, logger }: Stack): Backend {
  const { lanes, maxCeiling, allowRanges, canRender, stateMachine } = config;

  function runnable(module: Program): Program {
    if (canRender || !module.options.render) return module;
    throw new Refusal(409, 'The crawler module renders pages, so the stack needs the render prop');
  }

  return {
    ...ports,
    lanes,
    owner: { options: { allowRanges, render: canRender ? undefined : false }, maxCeiling },
    program: program && (() => runnable(program())),
    launch: ({ id, run }) => startExecution(stateMachine, { crawl: id, run }),
    remove: (id) => startExecution(stateMachine, { crawl: id }),
    links: ports.blobs,
    log: (message, error) => logger.error(message, { error }),
  };
}
