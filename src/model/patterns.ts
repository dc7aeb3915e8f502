import { RE2JS } from 're2js';
import { InputError, messageOf } from './errors.js';

export interface Pattern {
  /** As the user wrote it. */
  source: string;
  test(url: string): boolean;
}

export interface Rule extends Pattern {
  excludes: boolean;
}

/** RE2 matches in linear time, so no pattern can hang a crawl. The price: no look-around, no back-references. */
function compile(source: string): RE2JS {
  try {
    return RE2JS.compile(RE2JS.translateRegExp(source));
  } catch (error) {
    const hint = /\(\?<?[=!]|\\[1-9]/.test(source) ? '; look-around and back-references are not supported' : '';
    throw new InputError(`${JSON.stringify(source)} is not a valid pattern (${messageOf(error)})${hint}`);
  }
}

/** Matches anywhere in a URL. */
export function toPattern(source: string): Pattern {
  const regex = compile(source);
  return { source, test: (url) => regex.test(url) };
}

/** WebCollector's form: `+re` or `re` includes, `-re` excludes, and `re` has to match the whole URL. */
export function toRule(source: string): Rule {
  const regex = compile(source.replace(/^[+-]/, ''));
  return { source, excludes: source.startsWith('-'), test: (url) => regex.testExact(url) };
}
