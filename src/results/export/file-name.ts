import { unescape as percentDecode } from 'node:querystring';
import { type CrawlRequest, digest, keyOf } from '../../model/request.js';
import { hostOf, pathAndQueryOf, pathOf } from '../../model/url.js';

const PART_LENGTH = 48;
const MOST_FOLDERS = 8;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;
/** Safe on any file system, and different from every other such name even where case is ignored. */
const PLAIN = /^[a-z\d._+/-]+$/;

function safePart(text: string): string {
  const kept = [...text.replace(/[^\p{L}\p{M}\p{N}._+-]+/gu, '-')].slice(0, PART_LENGTH).join('');
  const part = kept.replace(/^[.-]|\.$/g, '_') || '_';
  return WINDOWS_DEVICE.test(part) ? `_${part}` : part;
}

/** No folder ends as a file does. */
const safeFolder = (text: string): string => safePart(text).replace(/\.md$/i, '_md');

/**
 * A page's path below the export's folder. It mirrors the URL. A name that does not tell its whole URL ends in a tilde
 * and a hash of the request's key, so no two pages share one, and a page has the same name in every export.
 */
export function fileNameOf(request: Pick<CrawlRequest, 'url' | 'key'>): string {
  const { url } = request;
  const site = hostOf(url).replace(/:(\d+)$/, '+$1') + (url.startsWith('http:') ? '+http' : '');
  const folders = pathOf(url).split('/').slice(1);
  const file = folders.pop() ?? '';
  const query = pathAndQueryOf(url).slice(pathOf(url).length);
  const parts = [site, ...folders.slice(0, MOST_FOLDERS)].map((part) => safeFolder(percentDecode(part)));
  const name = [...parts, safePart(percentDecode((file || 'index') + query))].join('/');
  const tellsAll = name === site + pathAndQueryOf(url) + (file ? '' : 'index') && file !== 'index' && !request.key;
  const isPlain = tellsAll && PLAIN.test(name) && !hostOf(url).includes('+');
  return isPlain ? `${name}.md` : `${name}~${digest(keyOf(request)).slice(0, 16)}.md`;
}
