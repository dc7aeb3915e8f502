import { describeError } from '../page/user-code.js';
import type { Notice } from '../results/outcome.js';

const MOST_LISTED = 5;

/**
 * Node ends the process when a promise is rejected and nothing awaits it, so one careless handler would take every page
 * in flight with it. This lets the crawl go on, and returns the function that gives the notice for its end.
 */
export function catchDroppedRejections(): () => Notice[] {
  const details = new Set<string>();
  process.on('unhandledRejection', (error) => {
    if (details.size < MOST_LISTED) details.add(describeError(error));
  });
  const text = "The crawler's code did not await a promise that was rejected, so some of its work may be missing.";
  return () => (details.size > 0 ? [{ cause: 'dropped-rejection', text, details: [...details] }] : []);
}
