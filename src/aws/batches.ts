import { setTimeout as sleep } from 'node:timers/promises';

const TRIES = 12;
const FIRST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 3000;

/**
 * AWS reports some refusals inside a good reply, where the SDK does not retry them. `send` returns the items that were
 * refused, and is called with those until there are none.
 */
export async function retryRefused<T>(what: string, items: T[], send: (items: T[]) => Promise<T[]>): Promise<void> {
  for (let tries = 0, left = items; left.length > 0; ) {
    if (tries === TRIES) throw new Error(`${what} was refused ${TRIES} times in a row`);
    if (tries > 0) await sleep(Math.min(FIRST_PAUSE_MS * 2 ** tries, LONGEST_PAUSE_MS) * Math.random());
    const refused = await send(left);
    tries = refused.length < left.length ? 1 : tries + 1;
    left = refused;
  }
}

export function chunked<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}
