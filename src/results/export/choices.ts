// The command line reads these for its help, and the console for its form, so this file loads nothing.

export const FORMATS = ['jsonl', 'csv', 'parquet', 'warc', 'markdown', 'chunks', 'llms', 'llms-full', 'files'] as const;
export const EXTRA_FIELDS = ['text', 'html', 'links', 'headers', 'markdown', 'structured'] as const;

export type Format = (typeof FORMATS)[number];
export type ExtraField = (typeof EXTRA_FIELDS)[number];

/** These have a row for each record or item, and so can take added fields. */
export const isTable = (format: Format): boolean => format === 'jsonl' || format === 'csv' || format === 'parquet';

/** These make a file of each page. */
export const isFolder = (format: Format): boolean => format === 'markdown' || format === 'files';
