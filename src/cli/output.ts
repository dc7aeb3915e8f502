import type { Destination } from '../results/destination.js';
import { EXIT } from './exit.js';
import { tell } from './terminal.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export const destinationOf = (to: string | undefined): Destination =>
  to === undefined || to === '-' ? process.stdout : to;

export const tellFault = (url: string, message: string): void => tell(`Could not convert ${url}: ${message}`);

/** Ends quietly when the reader closes the pipe. Ctrl-C first lets `write` take its draft away. */
export async function writeOutput(write: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  for (const name of SIGNALS) process.once(name, interrupt);
  try {
    await write(interruption.signal);
  } catch (error) {
    if (interruption.signal.aborted) process.exitCode = EXIT.interrupted;
    else if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
  } finally {
    for (const name of SIGNALS) process.off(name, interrupt);
  }
}
