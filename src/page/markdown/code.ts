import { type Element, find, removeAll, textOf } from '../tree.js';
import { fenceFor } from './line.js';

const LANGUAGE = /(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush: ?)(?!default|none)([\w+#-]+)/;
/** The names that highlighters give to line numbers. */
const GUTTER = /(?:^|[\s_-])(?:lnt?|linenos?|linenodiv|gutter|line-?num(?:ber)?s?|numbers?-rows|blob-num)(?:$|[\s_-])/i;

/** Line numbers beside code, whether in a column of their own or at the start of each line. */
export function isGutter(element: Element): boolean {
  const { name, attributes } = element;
  const mayBe = GUTTER.test(attributes.class ?? '') || (name === 'td' && find(element, isPre) !== undefined);
  return mayBe && /^[\s\d]*$/.test(textOf(element));
}

export const isPre = ({ name }: Element): boolean => name === 'pre';

export function codeBlock(pre: Element): string {
  removeAll(pre, (part) => part.name === 'button' || isGutter(part));
  const code = textOf(pre).replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ').replace(/^\n+/, '').trimEnd();
  const fence = fenceFor(code, 3);
  return code && `${fence}${languageOf(pre)}\n${code}\n${fence}`;
}

/** Highlighters name the language on the `code` inside, on the `pre`, or on one of its wrappers. */
function languageOf(pre: Element): string {
  let element: Element | undefined = find(pre, ({ name }) => name === 'code') ?? pre;
  for (let step = 0; element && step < 8 && element.name !== 'body'; step++, element = element.parent) {
    const { class: classes = '', 'data-lang': lang, 'data-language': named = lang } = element.attributes;
    const language = LANGUAGE.exec(classes)?.[1] ?? (step < 2 ? named?.match(/^[\w+#-]+$/)?.[0] : undefined);
    if (language) return language;
  }
  return '';
}
