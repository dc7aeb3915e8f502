const string = (quote: string): string => String.raw`${quote}([^${quote}\\\n]*(?:\\[^][^${quote}\\\n]*)*)${quote}?`;

/** The few tokens of CSS that decide what it loads. */
const TOKEN = new RegExp(
  [
    String.raw`/\*[^]*?(?:\*/|$)|\\[^]`,
    string('"'),
    string("'"),
    String.raw`(?<![\w-])url\((?!\s*["'])([^)\\]*(?:\\[^][^)\\]*)*)\)?`,
    String.raw`(?<![\w-])(url|(?:-webkit-)?image-set)\(`,
    String.raw`@([\w-]+)|[(){};]`,
  ].join('|'),
  'gi',
);

const MAY_LOAD = /url\(|image-set\(|@import/i;

/** The URLs that a style sheet or a `style` attribute loads, as written: by `url()`, `@import` and `image-set()`. */
export function cssUrls(css: string): string[] {
  if (!MAY_LOAD.test(css)) return [];
  const urls: string[] = [];
  /** For each open bracket, whether a string in it is a URL. */
  const brackets: boolean[] = [];
  /** The at-rule whose prelude this is. Of those, only `@import` loads what it names, and only the first. */
  let atRule: string | undefined;
  for (const [token, doubleQuoted, singleQuoted, unquoted, loader, atKeyword] of css.matchAll(TOKEN)) {
    const text = doubleQuoted ?? singleQuoted ?? unquoted?.trim();
    if (text !== undefined) {
      const isUrl = unquoted !== undefined || (brackets.at(-1) ?? atRule === 'import');
      if (!isUrl || (atRule && atRule !== 'import')) continue;
      urls.push(withoutEscapes(text));
      atRule &&= 'imported';
    } else if (atKeyword) atRule = atKeyword.toLowerCase();
    else if (loader || token === '(') brackets.push(loader !== undefined);
    else if (token === ')') brackets.pop();
    else if (/^[{};]$/.test(token)) [atRule, brackets.length] = [undefined, 0];
  }
  return urls;
}

const withoutEscapes = (text: string): string =>
  text.replace(/\\(?:([\da-f]{1,6})\s?|\r?\n|(.))/gis, (_, hex: string | undefined, character = '') =>
    hex ? String.fromCodePoint(Math.min(Number.parseInt(hex, 16), 0x10ffff)) : character,
  );
