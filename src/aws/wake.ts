import type { Key, Table } from '../storage/ports.js';
import { update } from '../storage/table.js';
import { completeTask } from './executions.js';
import type { Stack } from './stack.js';

// Between ticks that are far apart, the depth loop waits in a task that ends early if someone answers its token. One
// row for each crawl holds that token, or the mark of a wake-up that came while the loop was not waiting. The mark is
// cleared before a tick reads anything, so each change is either seen by that tick or ends the wait after it.

interface WakeRow {
  token?: string;
  isWoken?: true;
}

export const wakeKey = (crawl: string): Key => ({ pk: 'wakeups', sk: crawl });

/** Brings the next tick forward. It never rejects, as the loop's wait also ends by itself. */
export async function wakeLoop({ ports, logger }: Stack, crawl: string): Promise<void> {
  let token: string | undefined;
  try {
    await update<WakeRow>(ports.table, wakeKey(crawl), (row) => {
      token = row?.token ?? token;
      return row && !row.isWoken ? { isWoken: true } : undefined;
    });
    if (token) await completeTask(token);
  } catch (error) {
    logger.warn('Could not wake the depth loop', { crawl, error });
  }
}

/** Comes before a tick. Returns whether the loop has been woken since the last. */
export async function clearWakeUp(table: Table, crawl: string): Promise<boolean> {
  let wasWoken = false;
  await update<WakeRow>(table, wakeKey(crawl), (row) => {
    wasWoken ||= row?.isWoken === true;
    return !row || row.isWoken ? {} : undefined;
  });
  return wasWoken;
}

/** Leaves the token of the loop's wait for whoever wakes it. */
export async function awaitWakeUp(table: Table, crawl: string, token: string): Promise<void> {
  const row = await update<WakeRow>(table, wakeKey(crawl), (old) => (old && !old.isWoken ? { token } : undefined));
  if (row?.token !== token) await completeTask(token);
}
