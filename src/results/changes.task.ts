import { type StructuredPatchHunk, structuredPatch } from 'diff';
import type { Json } from '../model/request.js';
import { defineTask } from '../page/pool.js';

export interface FieldChange {
  /** Such as `title` or `data.0.price`. */
  path: string;
  /** Absent if that copy lacks the field. */
  before?: Json;
  after?: Json;
}

interface Copy {
  title?: string;
  data?: Json[];
  markdown?: string;
}

/** The time of a diff grows with the square of its edits. Past this many lines, the page is shown as replaced whole. */
const MOST_EDITS = 2000;

/** What differs between two copies of a page. */
export const compare = defineTask(
  'results/changes',
  ({ url, before, after }: { url: string; before: Copy; after: Copy }): { diff?: string; fields?: FieldChange[] } => {
    const diff = unifiedDiff(url, before.markdown ?? '', after.markdown ?? '');
    const fields = [
      ...fieldChanges('title', before.title, after.title),
      ...fieldChanges('data', before.data ?? [], after.data ?? []),
    ];
    return { ...(diff !== undefined && { diff }), ...(fields.length > 0 && { fields }) };
  },
);

function unifiedDiff(url: string, before: string, after: string): string | undefined {
  if (before === after) return undefined;
  const options = { context: 3, maxEditLength: MOST_EDITS };
  const patch = before && after ? structuredPatch('', '', `${before}\n`, `${after}\n`, '', '', options) : undefined;
  const hunks = (patch?.hunks ?? [replacement(before, after)]).map(
    ({ oldStart, oldLines, newStart, newLines, lines }) =>
      `@@ -${oldLines && oldStart},${oldLines} +${newLines && newStart},${newLines} @@\n${lines.join('\n')}\n`,
  );
  return `--- ${url}\n+++ ${url}\n${hunks.join('')}`;
}

function replacement(before: string, after: string): StructuredPatchHunk {
  const marked = (text: string, mark: string): string[] => (text ? text.split('\n').map((line) => mark + line) : []);
  const [taken, given] = [marked(before, '-'), marked(after, '+')];
  return { oldStart: 1, oldLines: taken.length, newStart: 1, newLines: given.length, lines: taken.concat(given) };
}

const isNested = (value: Json | undefined): value is Json[] | Record<string, Json> =>
  typeof value === 'object' && value !== null;

function fieldChanges(path: string, before: Json | undefined, after: Json | undefined): FieldChange[] {
  if (!isNested(before) || !isNested(after) || Array.isArray(before) !== Array.isArray(after)) {
    return before === after ? [] : [{ path, before, after }];
  }
  const [earlier, present] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  const names = new Set([...earlier.keys(), ...present.keys()]);
  return [...names].flatMap((name) => fieldChanges(`${path}.${name}`, earlier.get(name), present.get(name)));
}
