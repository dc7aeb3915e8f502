import { distance } from 'fastest-levenshtein';

export interface RobotsLine {
  field: 'user-agent' | 'allow' | 'disallow' | 'crawl-delay' | 'sitemap';
  value: string;
  /** As it is written, without its comment. */
  content: string;
  line: number;
}

/** Each field, and by how many letters it may be misspelt. Only `Allow` has to be exact: to miss it does no harm. */
const FIELDS = [
  ['allow', 0],
  ['disallow', 2],
  ['user-agent', 3],
  ['crawl-delay', 2],
  ['sitemap', 1],
] as const;

/** What stands between two rules in a file that was saved as HTML or RTF, or that lost its line breaks. */
const BREAK =
  /<\/?(?:br|p|pre|div|body|html)\b[^<>]*>|\\(?:par|cf\d)\b|\\$|\s(?=(?:user-agent|(?:dis)?allow|crawl-delay|sitemap):)/i;

/** Before the name may stand a byte order mark in any guise. The colon may be missing. */
const NAME_AND_VALUE = /^[^!-~]*(?:([a-z][a-z_ -]{2,14})\s*[:：=]|([a-z-]+)\s)(.*)/is;

/** The lines of a robots.txt that say something, read as their author meant them. */
export function* readRobotsLines(text: string): Generator<RobotsLine> {
  for (const [index, line] of text.split(/\r\n|\r|\n/).entries()) {
    for (const piece of line.split('#', 1)[0]?.split(BREAK) ?? []) {
      const content = piece.trim();
      const [, beforeColon, beforeSpace, rest = ''] = NAME_AND_VALUE.exec(content) ?? [];
      const name = (beforeColon ?? beforeSpace)?.trim().toLowerCase();
      const [field] = (name && FIELDS.find(([known, slack]) => distance(name, known) <= slack)) || [];
      const value = rest.replace(/[\u200b\ufeff]/g, '').trim();
      if (field) yield { field, value: /^["'“](.*)["'”]$/.exec(value)?.[1] ?? value, content, line: index + 1 };
    }
  }
}
