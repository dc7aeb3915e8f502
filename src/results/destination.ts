import { randomUUID } from 'node:crypto';
import { createWriteStream, type Stats } from 'node:fs';
import { mkdir, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { InputError, messageOf } from '../model/errors.js';
import { hasStore } from '../storage/folder-layout.js';

/** A path, or a stream, which is left open. */
export type Destination = string | Writable;

export type Chunks = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

/** Small pieces go out in one write, and the next are made while it is under way. */
const WRITE_BYTES = 1024 * 1024;

/** A file takes its name only once it is whole. `chunks` is not started until the path has proved usable. */
export async function writeTo(to: Destination, chunks: Chunks, signal?: AbortSignal): Promise<void> {
  if (typeof to !== 'string') return pipeline(chunks, to, { end: false, signal });
  const existing = await statOf(to);
  if (existing?.isDirectory() || /[/\\]$/.test(to)) throw new InputError(`${to} is a folder. Name a file.`);
  // A device or a pipe must not be replaced by a file.
  if (existing && !existing.isFile()) return pipeline(chunks, createWriteStream(to), { signal });

  const path = await realPathOf(to);
  refuseCrawlFile(path);
  await makeFolder(dirname(path));
  const draft = draftIn(dirname(path));
  try {
    const file = createWriteStream(draft, {
      flags: 'wx',
      mode: existing?.mode,
      flush: true,
      highWaterMark: WRITE_BYTES,
    });
    await new Promise((opened, failed) => {
      file.once('open', opened).once('error', (error) => failed(cannotWrite(to, error)));
    });
    await pipeline(chunks, file, { signal });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}

/** A new name, for a file that is not whole yet. */
export const draftIn = (folder: string): string => join(folder, `.${randomUUID()}.part`);

export async function makeFolder(folder: string): Promise<void> {
  refuseCrawlFile(await realPathOf(folder));
  await mkdir(folder, { recursive: true }).catch((error) => {
    throw cannotWrite(folder, error);
  });
}

const cannotWrite = (path: string, error: unknown): InputError =>
  new InputError(`Cannot write to ${path}: ${messageOf(error).split(',')[0]}`);

const statOf = (path: string): Promise<Stats | undefined> => stat(path).catch(() => undefined);

/** With links followed, as far as the path exists. */
async function realPathOf(path: string): Promise<string> {
  const parent = dirname(resolve(path));
  return realpath(path).catch(async () =>
    parent === resolve(path) ? parent : join(await realPathOf(parent), basename(path)),
  );
}

/** The table's files, and the folders of a crawl and of its refreshes. */
const CRAWL_FILE = /^ripplecrawl(-\d+|\.mdb.*)?$/i;

/** Of any crawl, since overwriting another's would be no better. */
function refuseCrawlFile(path: string): void {
  for (let part = path; part !== dirname(part); part = dirname(part)) {
    if (CRAWL_FILE.test(basename(part)) && hasStore(dirname(part))) {
      throw new InputError(`${path} is among the files of the crawl in ${dirname(part)}. Choose another name.`);
    }
  }
}
