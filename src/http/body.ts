import type { Transform } from 'node:stream';
import zlib, { type ZlibOptions } from 'node:zlib';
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
/** A body that unpacks to no more than this is unpacked in one call, which costs far less than a stream does. */
const AT_ONCE_BYTES = 1024 * 1024;

interface Decoder {
  atOnce(bytes: Buffer, options: ZlibOptions): Buffer;
  stream(options: ZlibOptions): Transform;
}

function decoderFor(coding: string, bytes: Buffer): Decoder | undefined {
  if (coding === 'gzip' || coding === 'x-gzip') return { atOnce: zlib.gunzipSync, stream: zlib.createGunzip };
  if (coding === 'br') return { atOnce: zlib.brotliDecompressSync, stream: zlib.createBrotliDecompress };
  if (coding !== 'deflate') return undefined;
  // Servers send both the zlib wrapping that the name means, and bare deflate.
  return ((bytes[0] ?? 0) & 0x0f) === 8
    ? { atOnce: zlib.inflateSync, stream: zlib.createInflate }
    : { atOnce: zlib.inflateRawSync, stream: zlib.createInflateRaw };
}

async function decode(bytes: Buffer, decoder: Decoder, collector: Collector): Promise<void> {
  const chunkSize = Math.min(bytes.length * 6 + 1024, AT_ONCE_BYTES / 4);
  try {
    return await collector.add(decoder.atOnce(bytes, { chunkSize, maxOutputLength: AT_ONCE_BYTES }));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  for await (const chunk of decoder.stream({ chunkSize }).end(bytes)) {
    await collector.add(chunk);
    if (collector.isOver) return;
  }
}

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
    const decoder = bytes.length > 0 ? decoderFor(coding, bytes) : undefined;
    if (!decoder) continue;
    const collector = new Collector(limit, share, deadline);
    await deadline.race(decode(bytes, decoder, collector)).catch((error: unknown) => {
      if (error instanceof FetchError) throw error;
      throw new FetchError('encoding', `The ${coding} body is cut or damaged: ${messageOf(error)}`, true);
    });
    bytes = collector.finish();
  }
  return bytes;
}
