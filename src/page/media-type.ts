import { MIMEType } from 'node:util';
import { LRUCache } from 'lru-cache';
import { headerOf } from '../model/headers.js';
import type { HeaderMap } from '../model/reply.js';

export interface MediaType {
  /** Such as `text/html`. Absent if the server gave none that is valid. */
  essence?: string;
  charset?: string;
}

const parsed = new LRUCache<string, MediaType>({
  max: 200,
  memoMethod(text) {
    try {
      const { essence, params } = new MIMEType(text);
      return { essence, charset: params.get('charset') ?? undefined };
    } catch {
      return {};
    }
  },
});

export const mediaTypeOf = (headers: HeaderMap): MediaType => parsed.memo(headerOf(headers, 'content-type') ?? '');

export function isHtml({ essence }: MediaType, body: Buffer): boolean {
  if (essence) return essence === 'text/html' || essence === 'application/xhtml+xml';
  return /^\s*</.test(body.toString('utf8', 0, 512));
}

/** `types` has whole types such as `text/html`, and halves such as `image/*`, `image` or `pdf`. */
export function typeFilter(types: string[]): (type: MediaType) => boolean {
  const wanted = new Set(types.map((type) => type.trim().toLowerCase().replace(/\/\*$/, '')));
  return ({ essence }) => {
    const names = essence === undefined || essence === 'application/xhtml+xml' ? ['text/html'] : [];
    return [...names, essence ?? ''].some(
      (name) => wanted.has(name) || name.split('/').some((half) => wanted.has(half)),
    );
  };
}
