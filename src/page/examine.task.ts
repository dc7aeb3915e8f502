import type { StoredResponse } from '../storage/warc.js';
import { type Packed, type Parsed, type ParseOptions, pack, parse } from './examine.js';
import { defineTask } from './pool.js';

/** Parses a response, and packs it for storage. */
export const examine = defineTask(
  'page/examine',
  (response: StoredResponse & { options: ParseOptions }): Parsed & Packed =>
    Object.assign(parse(response, response.options), pack(response)),
);
