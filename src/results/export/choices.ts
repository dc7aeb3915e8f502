import type { State } from '../../model/queued-url.js';

// The command line reads these for its help, so this file loads nothing.

export const FORMATS = ['jsonl', 'csv', 'warc', 'markdown'] as const;
export const EXTRA_FIELDS = ['text', 'html', 'links', 'headers', 'markdown'] as const;
export const STATES = ['fetched', 'redirected', 'failed', 'skipped', 'pending'] as const satisfies State[];

export type Format = (typeof FORMATS)[number];
export type ExtraField = (typeof EXTRA_FIELDS)[number];
