import { readFileSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { InputError, messageOf } from '../model/errors.js';
import { DEFAULTS, type Options, optionsSchema, parseOptions } from '../model/options.js';

type Name = keyof Options;

/** How an option is typed, where its schema alone does not say. */
interface Spelling {
  flag?: string;
  value?: string;
  /** Makes the option of all that was typed for it. */
  read?(values: string[]): unknown;
}

export const commaList = (values: string[]): string[] =>
  values
    .flatMap((value) => value.split(','))
    .map((item) => item.trim())
    .filter(Boolean);

function pairs(flag: string, separator: string, form: string): (values: string[]) => object {
  return (values) =>
    Object.fromEntries(
      values.map((value) => {
        const at = value.indexOf(separator);
        if (at < 1) throw new InputError(`${flag} takes the form ${form}`);
        return [value.slice(0, at).trim(), value.slice(at + 1).trim()];
      }),
    );
}

function readPem(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    throw new InputError(`Cannot read --ca ${file}: ${messageOf(error)}`);
  }
}

const SPELLINGS: Partial<Record<Name, Spelling>> = {
  scope: { value: '<host|domain|prefix|any>' },
  include: { value: '<re>', read: (values) => values },
  exclude: { value: '<re>', read: (values) => values },
  rules: { flag: '--rule', value: '<rule>', read: (values) => values },
  dropParams: { value: '<list>', read: commaList },
  types: { value: '<list>', read: commaList },
  allowRanges: { value: '<list>', read: commaList },
  headers: { flag: '--header', value: '<"Name: value">', read: pairs('--header', ':', '"Name: value"') },
  labels: { flag: '--label', value: '<key=value>', read: pairs('--label', '=', 'key=value') },
  maxWait: { value: '<duration>' },
  maxDuration: { value: '<duration>' },
  maxAge: { value: '<duration>' },
  failOn: { value: '<list>', read: commaList },
  webhook: { value: '<url>' },
  waitFor: { value: '<css>' },
  click: { value: '<css>' },
  userAgent: { value: '<text>' },
  proxy: { value: '<url>' },
  ca: { value: '<file>', read: (files) => files.map(readPem).join('\n') },
  chromium: { value: '<file>' },
};

const NAMES = Object.keys(optionsSchema.shape) as Name[];

export const flagOf = (name: string): string =>
  SPELLINGS[name as Name]?.flag ?? `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const isNumber = (name: Name): boolean => optionsSchema.shape[name].unwrap().type === 'number';

function toOption(name: Name): Option {
  const description = optionsSchema.shape[name].unwrap().description ?? '';
  const preset = (DEFAULTS as Options)[name];
  if (preset === true) return new Option(flagOf(name).replace('--', '--no-'), `Do not: ${description.toLowerCase()}`);
  const { value = isNumber(name) ? '<n>' : '', read } = SPELLINGS[name] ?? {};
  const note = read ? ' (repeatable)' : preset === undefined ? '' : ` (default: ${preset})`;
  const option = new Option(`${flagOf(name)} ${value}`.trim(), description + note);
  return read ? option.argParser(collect) : option;
}

/** Gives a command a flag for each crawl option, and returns the function that reads those that were typed. */
export function addOptionFlags(command: Command, names: readonly Name[] = NAMES): () => Options {
  const options = names.map((name) => ({ name, option: toOption(name) }));
  for (const { option } of options) command.addOption(option);
  if (names.includes('render')) {
    command.option('--render-only <re>', 'Render only pages in whose URL this pattern is found (repeatable)', collect);
  }

  return () => {
    const given: Record<string, unknown> = {};
    for (const { name, option } of options) {
      if (command.getOptionValueSource(option.attributeName()) !== 'cli') continue;
      const value = command.getOptionValue(option.attributeName());
      given[name] = isNumber(name) ? Number(value.trim() || Number.NaN) : (SPELLINGS[name]?.read?.(value) ?? value);
    }
    given.render = command.getOptionValue('renderOnly') ?? given.render;
    return parseOptions(given, { spell: flagOf });
  };
}
