import { Worker } from 'node:worker_threads';
import { EXIT } from './exit.js';

/** npm passes the terminal's signal on, so one key press can arrive twice within this time. */
const ECHO_MS = 200;
const HEARTBEAT_MS = 200;
/** An event loop that has had no heartbeat for this long is taken to be stuck. */
const STUCK_MS = 1000;

/**
 * Node runs a signal's listeners on the event loop, so while code spins, a signal that has listeners does nothing at
 * all. This thread gives both signals their default effect back, which is to end the process.
 *
 * - It takes the first Ctrl-C itself, as `breakOnSigint` lets it, and passes that on. The second one is not caught.
 * - A thread cannot catch SIGTERM. So when the heartbeats stop, it removes the main thread's listeners through the
 *   inspector, which is the only way to run code in a thread that is busy.
 */
const WATCHDOG = `
  const { parentPort, workerData: heartbeats } = require('node:worker_threads');
  const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  function untilInterrupted(run) {
    try {
      require('node:vm').runInNewContext('run()', { run }, { breakOnSigint: true });
    } catch {}
  }
  function watchHeartbeats() {
    for (;;) {
      const count = Atomics.load(heartbeats, 0);
      if (Atomics.wait(heartbeats, 0, count, ${STUCK_MS}) !== 'timed-out' || !process.features.inspector) continue;
      const session = new (require('node:inspector').Session)();
      session.connectToMainThread();
      session.post('Runtime.evaluate', { expression: 'void process.removeAllListeners("SIGTERM")' });
      session.disconnect();
      Atomics.wait(heartbeats, 0, count);
    }
  }
  untilInterrupted(() => {
    untilInterrupted(watchHeartbeats);
    sleep(${ECHO_MS});
  });
  parentPort.postMessage('SIGINT');
  watchHeartbeats();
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

/** Lets a second Ctrl-C, or SIGTERM, end the process even while the user's code spins. Call it after `onInterrupt`. */
export function watchForInterrupt(): void {
  const heartbeats = new Int32Array(new SharedArrayBuffer(4));
  const listeners = process.listeners('SIGTERM');
  setInterval(() => {
    Atomics.add(heartbeats, 0, 1);
    Atomics.notify(heartbeats, 0);
    // The code that the watchdog took to be stuck was only slow.
    if (process.listenerCount('SIGTERM') === 0) for (const listener of listeners) process.on('SIGTERM', listener);
  }, HEARTBEAT_MS).unref();
  const watchdog = new Worker(WATCHDOG, { eval: true, execArgv: [], workerData: heartbeats });
  watchdog.on('message', () => process.emit('SIGINT')).unref();
}
