import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { getEncoding } from 'encoding-sniffer/sniffer';
import type { Content } from '../model/definition.js';
import type { HeaderMap } from '../model/reply.js';
import type { Json } from '../model/request.js';
import { isHtml, type MediaType, mediaTypeOf } from './media-type.js';
import { visibleText } from './text.js';

/**
 * How far a body is searched for its charset. Browsers heed a late declaration, but each kB costs 10 µs, which for 8 kB
 * of every page would add a twelfth to a crawl. A body that is valid UTF-8 reads the same without one.
 */
const SNIFFED_BYTES = { ofUtf8: 1024, ofOthers: 65_536 };

/** A response's body, read as far as someone asks. */
export class ResponseContent implements Content {
  readonly mediaType: MediaType;
  readonly isHtml: boolean;
  #encoding?: string;
  #html?: string;
  #text?: string;

  constructor(
    readonly headers: HeaderMap,
    readonly body: Buffer,
  ) {
    this.mediaType = mediaTypeOf(headers);
    this.isHtml = isHtml(this.mediaType, body);
  }

  get isXhtml(): boolean {
    return this.mediaType.essence === 'application/xhtml+xml';
  }

  get encoding(): string {
    this.#encoding ??= getEncoding(this.body, {
      transportLayerEncodingLabel: this.mediaType.charset,
      defaultEncoding: 'UTF-8',
      maxBytes: isUtf8(this.body) ? SNIFFED_BYTES.ofUtf8 : SNIFFED_BYTES.ofOthers,
    });
    return this.#encoding;
  }

  /** In which the queries of its links are sent. */
  get linkEncoding(): string {
    return this.isHtml ? this.encoding : 'utf-8';
  }

  get html(): string {
    this.#html ??= legacyHookDecode(this.body, this.encoding);
    return this.#html;
  }

  get text(): string {
    this.#text ??= this.isHtml ? visibleText(this.html) : this.html;
    return this.#text;
  }

  json<T = Json>(): T {
    return JSON.parse(this.html);
  }
}
