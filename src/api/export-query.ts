// The options of an export, as query parameters. A list has commas between its values, or is given several times.

import * as z from 'zod';
import { type ExportPlan, exportSchema, parseExport } from '../results/export/options.js';
import { splitAtCommas, switchParameter } from './parameters.js';

type Option = keyof typeof exportSchema.shape;

function parameterOf(option: Option): z.ZodType {
  const schema = exportSchema.shape[option].unwrap();
  const { type, description = '', enum: choices, items } = z.toJSONSchema(schema);
  if (type === 'boolean') return switchParameter.describe(description);
  if (type === 'integer') return z.coerce.number({ error: 'must be a number' }).optional().describe(description);
  const value = z.string().meta({ enum: choices ?? (items as { enum?: string[] } | undefined)?.enum });
  return (type === 'array' ? z.array(value) : value).optional().describe(description);
}

/** They only read the text. `planOf` checks the values. */
export const exportParameters = <T extends Option>(...options: T[]): Record<T, z.ZodType> =>
  Object.fromEntries(options.map((option) => [option, parameterOf(option)])) as Record<T, z.ZodType>;

/** A pattern may hold a comma. */
const COMMA_LISTS = ['with', 'state', 'change', 'type'];

export function planOf(query: Partial<Record<Option, unknown>>): ExportPlan {
  const given = Object.entries(query).map(([option, value]) => [
    option,
    COMMA_LISTS.includes(option) && Array.isArray(value) ? splitAtCommas(value) : value,
  ]);
  return parseExport(Object.fromEntries(given));
}
