import type { Blobs, ByteRange } from '../storage/ports.js';

export class MemoryBlobs implements Blobs {
  readonly #blobs = new Map<string, Buffer>();

  /** `keeps` says which blobs anyone will read again. */
  constructor(private readonly keeps: (name: string) => boolean = () => true) {}

  async create(name: string, bytes: Buffer): Promise<boolean> {
    if (this.#blobs.has(name)) return false;
    if (this.keeps(name)) this.#blobs.set(name, bytes);
    return true;
  }

  async read(name: string, range?: ByteRange): Promise<Buffer | undefined> {
    return this.#blobs.get(name)?.subarray(range?.offset, range && range.offset + range.length);
  }

  async remove(folder: string): Promise<void> {
    for (const name of this.#blobs.keys()) if (name.startsWith(folder)) this.#blobs.delete(name);
  }
}
