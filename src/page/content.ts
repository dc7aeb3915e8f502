import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { ResultType, Sniffer } from 'encoding-sniffer/sniffer';
import type { Content } from '../model/definition.js';
import type { HeaderMap } from '../model/reply.js';
import type { Json } from '../model/request.js';
import { isHtml, type MediaType, mediaTypeOf } from './media-type.js';
import { visibleText } from './text.js';

const SNIFF_STEP_BYTES = 128;
const PRESCAN_BYTES = 1024;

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
    this.#encoding ??= this.#sniffEncoding();
    return this.#encoding;
  }

  #sniffEncoding(): string {
    const { body, mediaType } = this;
    // A browser starts over if it meets a declaration far down. That matters only to a page that is not UTF-8.
    const maxBytes = this.isHtml && !isUtf8(body) ? body.length : PRESCAN_BYTES;
    const sniffer = new Sniffer({ transportLayerEncodingLabel: mediaType.charset, defaultEncoding: 'UTF-8', maxBytes });
    // By itself it would read on after it has found the answer.
    for (let start = 0; start < maxBytes; start += SNIFF_STEP_BYTES) {
      sniffer.write(body.subarray(start, start + SNIFF_STEP_BYTES));
      if (sniffer.resultType <= ResultType.META_TAG) break;
    }
    return sniffer.encoding;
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
