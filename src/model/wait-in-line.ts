import { FetchError } from './failure.js';

/**
 * Adds a function to those that are `waiting`, and resolves once someone calls it. If the signal comes first, it leaves
 * the line and rejects. `admit` is called whenever the line has changed.
 */
export function waitInLine(waiting: Set<() => void>, signal: AbortSignal, admit: () => void): Promise<void> {
  return new Promise((resolve, reject) => {
    const enter = (): void => {
      signal.removeEventListener('abort', leave);
      resolve();
    };
    const leave = (): void => {
      waiting.delete(enter);
      admit();
      reject(new FetchError('aborted', 'The request is no longer wanted'));
    };
    if (signal.aborted) return leave();
    signal.addEventListener('abort', leave);
    waiting.add(enter);
    admit();
  });
}
