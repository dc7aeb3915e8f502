import { closest } from 'fastest-levenshtein';
import { InputError } from '../../model/errors.js';
import type { State } from '../../model/queued-url.js';
import { quote } from '../../model/request.js';
import type { Destination } from '../destination.js';
import { EXTRA_FIELDS, type ExtraField, FORMATS, type Format, STATES } from './choices.js';

/** A record has to pass each filter that is given, by one of its values. */
export interface Filters {
  state?: State[];
  /** A request's type, such as `item`, or with a slash a content type, such as `text/html` or `image/*`. */
  type?: string[];
  /** Patterns, searched anywhere in the URL. */
  url?: string[];
  /** Patterns that take a URL out, whatever else it matches. */
  exclude?: string[];
}

export interface ExportOptions extends Filters {
  /** A file, a stream, or for Markdown a folder. A name that ends in `.gz` is compressed. */
  to: Destination;
  /** @default by the ending of `to`, else 'jsonl' */
  format?: Format;
  /** Fields to add to each record of JSON Lines or CSV. */
  with?: ExtraField[];
  /** One row for each emitted item, in place of the records. */
  data?: boolean;
  signal?: AbortSignal;
}

export type ExportPlan = ExportOptions & { format: Format; with: ExtraField[] };

const LISTS = ['with', 'state', 'type', 'url', 'exclude'] as const;
const OPTIONS = ['to', 'format', 'data', 'signal', ...LISTS];

export function toPlan(options: ExportOptions): ExportPlan {
  if (!options?.to) throw new InputError('An export needs "to": a path or a stream');
  checkChoices('option', Object.keys(options), OPTIONS);
  const notList = LISTS.find((name) => options[name] !== undefined && !Array.isArray(options[name]));
  if (notList) throw new InputError(`"${notList}" must be a list`);
  const plan = { ...options, format: options.format ?? formatOf(options.to), with: [...new Set(options.with)] };
  checkChoices('format', [plan.format], FORMATS);
  checkChoices('field', plan.with, EXTRA_FIELDS);
  checkChoices('state', plan.state ?? [], STATES);
  if ((plan.data || plan.with.length > 0) && (plan.format === 'warc' || plan.format === 'markdown')) {
    throw new InputError(`${plan.data ? 'Emitted data' : 'Added fields'} can go to jsonl or csv, not ${plan.format}`);
  }
  if (plan.data && plan.with.length > 0) {
    throw new InputError("Rows of emitted data take no added fields. Export the records: each has its page's data.");
  }
  return plan;
}

function formatOf(to: Destination): Format {
  const ending = typeof to === 'string' ? /\.(csv|warc|md)(?:\.gz)?$/i.exec(to)?.[1]?.toLowerCase() : undefined;
  return ending === 'md' ? 'markdown' : ((ending as Format | undefined) ?? 'jsonl');
}

function checkChoices(what: string, given: readonly string[], known: readonly string[]): void {
  for (const name of given.map(String)) {
    if (known.includes(name)) continue;
    const hint = `Did you mean ${closest(name, known)}? The choices are ${known.join(', ')}.`;
    throw new InputError(`An export has no ${what} ${quote(name)}. ${hint}`);
  }
}
