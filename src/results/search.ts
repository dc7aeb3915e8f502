// The report's search box runs this in a browser, so it imports nothing of Node's.
import type { PageRecord } from '../model/record.js';
import { readableUrl } from './figures.js';

/** In one case and one Unicode form, with a URL's escapes decoded. */
const folded = (text: string): string => readableUrl(text).normalize('NFKC').toLowerCase();

/** What a search looks through. */
export const searchTextOf = ({ url, title = '' }: Pick<PageRecord, 'url' | 'title'>): string =>
  folded(`${url} ${title}`);

/** Returns the test of whether a search text holds all the words of a query. */
export function matcher(query: string): (text: string) => boolean {
  const words = folded(query).match(/\S+/g) ?? [];
  return (text) => words.every((word) => text.includes(word));
}
