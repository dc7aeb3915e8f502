import { once } from 'node:events';
import { checkListenOptions, type ListenOptions, listen } from '../local/listen.js';
import { type ConsoleApp, createConsoleApp, type Served } from '../local/serve/app.js';
import { type ServerTerms, servedFromServerFolder } from '../local/serve/server-folder.js';
import type { Options } from '../model/options.js';
import type { CrawlStatus } from '../model/status.js';
import { describeError } from '../page/user-code.js';
import { counted } from '../results/figures.js';
import { onInterrupt, watchForInterrupt } from './interrupt.js';
import { tell } from './terminal.js';

export interface OwnerFlags {
  port: number;
  maxCeiling: number;
  crawler?: string;
}

export interface ServeFlags extends OwnerFlags {
  out: string;
  host: string;
}

export function printEnd({ id, state, reason, counts, webhookError }: CrawlStatus): void {
  tell(`${id}: ${state} (${reason}), ${counted(counts.fetched, 'page')}`);
  if (webhookError) tell(`${id}: ${webhookError}`);
}

export function termsOf({ maxCeiling, crawler }: OwnerFlags, options: Options): ServerTerms {
  return { owner: { options, maxCeiling }, crawler, onEnd: printEnd };
}

/** Serves until Ctrl-C, and then closes what it has served. */
export async function serveUntilInterrupted(
  served: Served,
  address: ListenOptions & { port: number },
  onListening: (url: string, consoleApp: ConsoleApp) => void | Promise<void>,
): Promise<void> {
  const consoleApp = createConsoleApp(served);
  try {
    const server = await listen(consoleApp.app, address.port, address);
    const interrupted = once(onInterrupt(), 'abort');
    // One careless handler must not take down the server, and every other crawl with it.
    watchForInterrupt();
    process.on('unhandledRejection', (error) =>
      tell(`A promise was rejected and not awaited: ${describeError(error)}`),
    );
    await onListening(server.url, consoleApp);
    await interrupted;
    await server.close();
  } finally {
    await consoleApp.close();
    await served.close?.();
  }
}

export async function runServe(flags: ServeFlags, options: Options): Promise<void> {
  const { out, port, host } = flags;
  const address = { port, host, token: process.env.RIPPLECRAWL_TOKEN?.trim() || undefined };
  checkListenOptions(address);
  const served = await servedFromServerFolder(out, termsOf(flags, options));
  await serveUntilInterrupted(served, address, async (url) => {
    await served.takeOver();
    console.log(url);
    const example = `ripplecrawl crawl --api ${url} example.com`;
    tell(`Serving the crawls in ${out} until Ctrl-C. Open that address for the console, or run:\n  ${example}`);
  });
}
