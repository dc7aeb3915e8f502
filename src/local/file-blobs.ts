import { closeSync, existsSync, fsync, mkdirSync, openSync, renameSync, statfsSync, writeFileSync } from 'node:fs';
import { open, readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { Blobs, ByteRange } from '../storage/ports.js';
import { WriteError } from './write-error.js';

/** Left free, so that the table can still apply the last segment and record why the crawl ended. */
const RESERVE_BYTES = 8 * 1024 * 1024;

/** Blobs as files. Only the process that holds the folder writes, so the check for a taken name needs no lock. */
export class FileBlobs implements Blobs {
  readonly #writing = new Map<string, Promise<void>>();

  constructor(private readonly root: string) {}

  async create(name: string, bytes: Buffer): Promise<boolean> {
    const file = join(this.root, name);
    const rival = this.#writing.get(name);
    if (rival || existsSync(file)) {
      await rival;
      return false;
    }
    const writing = writeWhole(file, bytes).finally(() => this.#writing.delete(name));
    this.#writing.set(name, writing);
    await writing;
    return true;
  }

  async read(name: string, range?: ByteRange): Promise<Buffer | undefined> {
    const file = join(this.root, name);
    if (!existsSync(file)) return undefined;
    if (!range) return readFile(file);
    const handle = await open(file);
    try {
      const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(range.length), 0, range.length, range.offset);
      return buffer.subarray(0, bytesRead);
    } finally {
      await handle.close();
    }
  }

  async remove(folder: string): Promise<void> {
    await rm(join(this.root, folder), { recursive: true, force: true });
  }
}

/**
 * The file is on the disk, under its name, before any row points at it. So a power cut loses no more than a kill.
 * Only the flushes wait for the disk. The other steps cost less than handing them to another thread would.
 */
async function writeWhole(file: string, bytes: Buffer): Promise<void> {
  const draft = `${file}.part`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const { bavail, bsize, blocks } = statfsSync(dirname(file));
    if (blocks > 0 && bavail * bsize < bytes.length + RESERVE_BYTES) throw new Error('the disk is full');
    await flush(draft, bytes);
    renameSync(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    throw new WriteError(file, error);
  }
  if (process.platform !== 'win32') await flush(dirname(file));
}

/** Flushes a folder, or writes and flushes a file. */
async function flush(path: string, bytes?: Buffer): Promise<void> {
  const descriptor = openSync(path, bytes ? 'w' : 'r');
  try {
    if (bytes) writeFileSync(descriptor, bytes);
    await promisify(fsync)(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
