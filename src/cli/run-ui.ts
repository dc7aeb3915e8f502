import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { seeOther } from '../api/reply.js';
import { Folder } from '../local/folder.js';
import type { Served } from '../local/serve/app.js';
import { servedFromCrawlFolder } from '../local/serve/crawl-folder.js';
import { servedFromApi } from '../local/serve/remote.js';
import { servedFromServerFolder } from '../local/serve/server-folder.js';
import { ConflictError, InputError } from '../model/errors.js';
import { DEFAULTS, type Options } from '../model/options.js';
import { findCrawl } from '../storage/crawls.js';
import { type OwnerFlags, printEnd, serveUntilInterrupted, termsOf } from './run-serve.js';

export interface UiFlags extends OwnerFlags {
  api?: string;
  open: boolean;
}

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer.exe' };

/** Where there is no browser, the printed address has to do. */
function openInBrowser(url: string): void {
  spawn(OPENERS[process.platform] ?? 'xdg-open', [url], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}

const isEmptyFolder = (path: string): boolean =>
  statSync(path, { throwIfNoEntry: false })?.isDirectory() === true && readdirSync(path).length === 0;

async function findServed(path: string | undefined, flags: UiFlags, options: Options): Promise<Served> {
  const { api, crawler, maxCeiling } = flags;
  function refuseOwnerFlags(): void {
    if (crawler === undefined && maxCeiling === DEFAULTS.ceiling && Object.keys(options).length === 0) return;
    throw new InputError('Flags such as --crawler are for a folder of serve. A stack or a crawl has its own settings.');
  }
  if (api !== undefined && path === undefined) {
    refuseOwnerFlags();
    return servedFromApi(api);
  }
  if (api !== undefined || path === undefined) throw new InputError('Name either a folder, or a stack with --api');

  if (isEmptyFolder(path)) return servedFromServerFolder(path, termsOf(flags, options));
  const folder = Folder.open(path);
  if (await findCrawl(folder.table, folder.crawl)) {
    refuseOwnerFlags();
    return servedFromCrawlFolder(folder, printEnd);
  }
  const isHeld = await folder.isHeld().finally(() => folder.close());
  if (isHeld) throw new ConflictError(`${path} is being served. Open the address that serve printed.`);
  return servedFromServerFolder(path, termsOf(flags, options));
}

/** The console acts with the user's files and AWS identity, so it takes a token that only this launch knows. */
export async function runUi(path: string | undefined, flags: UiFlags, options: Options): Promise<void> {
  const token = randomBytes(24).toString('base64url');
  await serveUntilInterrupted(
    await findServed(path, flags, options),
    { port: flags.port, token },
    (url, { tickets }) => {
      const address = `${url}/#token=${token}`;
      console.log(address);
      console.error('The console is at that address until Ctrl-C. Keep it to yourself: it holds the token.');
      // Other users of this machine can read a command's arguments, so the browser gets a ticket, and not the token.
      if (flags.open && process.stdout.isTTY) openInBrowser(`${url}/${tickets.issue(seeOther(address))}`);
    },
  );
}
