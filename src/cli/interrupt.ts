import { Worker } from 'node:worker_threads';
import { EXIT } from './exit.js';

/** npm passes the terminal's signal on, so one key press can arrive twice within this time. */
const ECHO_MS = 200;

/**
 * Node runs a signal's listeners on the event loop, so code that spins keeps them from ever running. This thread takes
 * the first Ctrl-C in their place, as `breakOnSigint` lets it, and passes it on. Once it has returned from both calls,
 * Ctrl-C has its default effect again, which is to end the process.
 */
const WATCHDOG = `
  const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  function untilInterrupted(run) {
    try {
      require('node:vm').runInNewContext('run()', { run }, { breakOnSigint: true });
    } catch {}
  }
  untilInterrupted(() => {
    untilInterrupted(() => sleep(Infinity));
    sleep(${ECHO_MS});
  });
  require('node:worker_threads').parentPort.postMessage('SIGINT');
`;

/** Ends a command that Ctrl-C has left with nothing to show. */
export class Interruption extends Error {}

/** The first Ctrl-C stops in good order, and the second does not wait for that. */
export function onInterrupt(): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;
  function interrupt(): void {
    if (controller.signal.aborted && Date.now() - firstAt > ECHO_MS) process.exit(EXIT.interrupted);
    firstAt ||= Date.now();
    controller.abort();
  }
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  return controller.signal;
}

/** Lets the second Ctrl-C end the process even while the user's code spins. Call it after `onInterrupt`. */
export function watchForInterrupt(): void {
  new Worker(WATCHDOG, { eval: true, execArgv: [] }).on('message', () => process.emit('SIGINT')).unref();
}
