import * as z from 'zod';
import { InputError, messageOf } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { quote, toJson } from '../model/request.js';
import { type ExportRequest, exportSchema, parseExport } from '../results/export/options.js';
import { API_LIMITS } from './limits.js';

// What a caller asks of an export that the server writes, and what it is told of one.

const NAME = /^[a-z\d][\w-]{0,63}$/i;

export const namedExportSchema = exportSchema.extend({
  name: z.string().regex(NAME).describe('Of its folder. The default is the format.').optional(),
});

export type NamedExport = ExportRequest & { name: string };

export const exportStatusSchema = z.object({
  name: z.string(),
  state: z.enum(['writing', 'written', 'failed']),
  message: z.string().describe('Why it failed').optional(),
  location: z.string().describe('The URL of the folder that holds its files: s3:// on a stack, and file:// on serve'),
  parts: z.int(),
  written: z.int().describe('Rows or pages'),
  unconverted: z.int().describe('Pages whose content could not be converted'),
});

export type ExportStatus = z.infer<typeof exportStatusSchema>;

export function parseNamedExport(input: unknown): NamedExport {
  if (typeof input !== 'object' || input === null || Array.isArray(input)) {
    throw new InputError('An export is an object, such as {"format": "jsonl"}');
  }
  const { name: given, ...request } = JSON.parse(toJson(input, 'An export', LIMITS.optionBytes));
  const { format } = parseExport(request);
  const name = given ?? format;
  if (typeof name === 'string' && NAME.test(name)) return { ...request, name };
  throw new InputError("An export's name has up to 64 letters, digits, hyphens and underscores");
}

/** The `exports` of a start, a resume or a schedule. */
export function parseExports(list: unknown): NamedExport[] {
  if (!Array.isArray(list) || list.length > API_LIMITS.exportsPerRun) {
    throw new InputError(`exports must be a list of up to ${API_LIMITS.exportsPerRun} exports`);
  }
  toJson(list, 'The list of exports', LIMITS.optionBytes);
  const exports = list.map((input, index) => {
    try {
      return parseNamedExport(input);
    } catch (error) {
      throw new InputError(`exports[${index}]: ${messageOf(error)}`);
    }
  });
  const twice = exports.find(({ name }, index) => exports.findIndex((other) => other.name === name) < index);
  if (twice) throw new InputError(`Two exports are named ${quote(twice.name)}. Give one of them another name.`);
  return exports;
}
