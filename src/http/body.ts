import type { Transform } from 'node:stream';
import { createBrotliDecompress, createGunzip, createInflate, createInflateRaw } from 'node:zlib';
import { messageOf } from '../model/errors.js';
import { FetchError } from '../model/failure.js';
import type { Share } from './budget.js';
import type { Deadline } from './deadline.js';

export interface BodyLimit {
  bytes: number;
  /** Keep the start of a larger body, and do not fail. */
  truncate?: boolean;
}

/** Gathers a body within its limit and the byte budget. */
export class Collector {
  readonly #chunks: Buffer[] = [];
  #size = 0;

  constructor(
    private readonly limit: BodyLimit,
    private readonly share: Share,
    private readonly deadline: Deadline,
  ) {}

  get isOver(): boolean {
    return this.#size > this.limit.bytes;
  }

  /** Returns a promise if reading has to pause. */
  add(chunk: Buffer): Promise<void> | undefined {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    const wait = this.share.grow(chunk.length);
    return wait && this.deadline.pauseFor(wait);
  }

  finish(): Buffer {
    if (this.isOver && !this.limit.truncate) throw tooLarge(this.limit);
    const [first] = this.#chunks;
    if (first?.length === this.#size && !this.isOver) return first;
    return Buffer.concat(this.#chunks, Math.min(this.#size, this.limit.bytes));
  }
}

export const tooLarge = ({ bytes }: BodyLimit): FetchError =>
  new FetchError('too-large', `The body is larger than ${bytes} bytes`);

/** zstd is not offered: Node 20 cannot decode it. */
export const ACCEPT_ENCODING = 'gzip, deflate, br';

const MAX_CODINGS = 4;
const OPTIONS = { chunkSize: 64 * 1024 };

const DECODERS: Record<string, (bytes: Buffer) => Transform> = {
  gzip: () => createGunzip(OPTIONS),
  'x-gzip': () => createGunzip(OPTIONS),
  br: () => createBrotliDecompress(OPTIONS),
  // Servers send both the zlib wrapping that the name means, and bare deflate.
  deflate: (bytes) => (((bytes[0] ?? 0) & 0x0f) === 8 ? createInflate(OPTIONS) : createInflateRaw(OPTIONS)),
};

/** Undoes `Content-Encoding`. As in a browser, a name that is no coding, such as `utf-8`, is passed over. */
export async function decompress(
  body: Buffer,
  contentEncoding: string,
  limit: BodyLimit,
  share: Share,
  deadline: Deadline,
): Promise<Buffer> {
  const codings = contentEncoding
    .toLowerCase()
    .split(',')
    .map((name) => name.trim());
  if (codings.length > MAX_CODINGS || codings.includes('zstd')) {
    throw new FetchError('encoding', `The body is in a coding that was not offered: ${contentEncoding.slice(0, 100)}`);
  }
  let bytes = body;
  for (const coding of codings.reverse()) {
    const decoder = bytes.length > 0 && Object.hasOwn(DECODERS, coding) ? DECODERS[coding]?.(bytes) : undefined;
    if (!decoder) continue;
    const collector = new Collector(limit, share, deadline);
    const drain = async (): Promise<void> => {
      for await (const chunk of decoder.end(bytes)) {
        await collector.add(chunk);
        if (collector.isOver) return;
      }
    };
    await deadline.race(drain()).catch((error: unknown) => {
      decoder.destroy();
      if (error instanceof FetchError) throw error;
      throw new FetchError('encoding', `The ${coding} body is cut or damaged: ${messageOf(error)}`, true);
    });
    bytes = collector.finish();
  }
  return bytes;
}
