import { messageOf } from '../model/errors.js';
import type { Notice } from '../results/outcome.js';

const MOST_LISTED = 5;

/**
 * Node ends the process when a promise is rejected and nothing awaits it, so one careless handler would take every page
 * in flight with it. This lets the crawl go on, and returns the function that gives the notice for the summary.
 */
export function catchDroppedRejections(): () => Notice[] {
  const details = new Map<string, string>();
  process.on('unhandledRejection', (error) => {
    const frame = /^\s+at (?!.*(?:node:|node_modules))(?:.*\()?(.+:\d+):\d+\)?$/m.exec(
      (error as Error)?.stack ?? '',
    )?.[1];
    const message = messageOf(error).slice(0, 300);
    if (details.size < MOST_LISTED) details.set(frame ?? message, frame ? `${message} (${frame})` : message);
  });
  const text = "The crawler's code did not await a promise that was rejected, so some of its work may be missing.";
  return () => (details.size > 0 ? [{ cause: 'dropped-rejection', text, details: [...details.values()] }] : []);
}
