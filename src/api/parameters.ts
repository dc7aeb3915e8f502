// The parameters of a query, which come as text.
import { closest } from 'fastest-levenshtein';
import type { HonoRequest } from 'hono';
import * as z from 'zod';
import { InputError } from '../model/errors.js';
import { quote } from '../model/request.js';

export const switchParameter = z.stringbool({ error: 'must be true or false' }).meta({ type: 'boolean' }).optional();

export const neededParameter = z.string({ error: 'is needed' });

export function limitParameter(most: number, preset: number): z.ZodType<number> {
  const error = `must be a whole number from 1 to ${most}`;
  return z.coerce.number({ error }).int({ error }).min(1, { error }).max(most, { error }).default(preset);
}

export const splitAtCommas = (list: string[]): string[] =>
  list.flatMap((values) => values.split(',')).flatMap((value) => value.trim() || []);

/** A misspelt filter is refused, since ignoring it would give a wrong list that looks right. */
export function parseQuery(request: HonoRequest, query: z.ZodObject = z.object({})): Record<string, unknown> {
  const known = Object.keys(query.shape);
  const given = Object.entries(request.queries()).map(([name, values]) => {
    if (!known.includes(name)) {
      const hint = known.length > 0 ? ` Did you mean ${closest(name.slice(0, 50), known)}?` : '';
      throw new InputError(`There is no parameter ${quote(name)}.${hint}`);
    }
    const isList = query.shape[name] instanceof z.ZodOptional && query.shape[name].unwrap() instanceof z.ZodArray;
    if (!isList && values.length > 1) throw new InputError(`The parameter ${name} is given more than once`);
    return [name, isList ? values : values[0]];
  });
  const { data, error } = query.safeParse(Object.fromEntries(given));
  if (data) return data;
  throw new InputError(
    error.issues.map(({ path, message }) => `The parameter ${String(path[0])} ${message}`).join('\n'),
  );
}
