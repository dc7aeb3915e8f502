import { unescape as percentDecode } from 'node:querystring';
import mime from 'mime';
import { type CrawlRequest, digest, keyOf } from '../../model/request.js';
import { hostOf, pathAndQueryOf, pathOf } from '../../model/url.js';

// A page's path below the export's folder mirrors its URL. If another URL could get the same name, it has a tilde and a
// hash of the request's key before its ending. So no two pages share a name, and a page has the same in every export.

type Named = Pick<CrawlRequest, 'url' | 'key'>;

const PART_LENGTH = 48;
const MOST_FOLDERS = 8;
/** S3 and macOS allow 1,024 for a whole path. */
const MOST_FOLDER_BYTES = 600;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;
/** Safe on any file system, and different from every other such name even where case is ignored. */
const PLAIN = /^[a-z\d._+/-]+$/;

function safePart(text: string): string {
  const kept = [...text.replace(/[^\p{L}\p{M}\p{N}._+-]+/gu, '-')].slice(0, PART_LENGTH).join('');
  const part = kept.replace(/^[.-]|\.$/g, '_') || '_';
  return WINDOWS_DEVICE.test(part) ? `_${part}` : part;
}

interface Mirror {
  /** The site's, and then those of the path. */
  folders: string[];
  file: string;
  /** No other URL has these folders and this file. */
  isUnique: boolean;
}

function mirrorOf({ url, key }: Named, indexName: string, toFolder: (part: string) => string = String): Mirror {
  const site = hostOf(url).replace(/:(\d+)$/, '+$1') + (url.startsWith('http:') ? '+http' : '');
  const parts = pathOf(url).split('/').slice(1);
  const last = parts.pop() ?? '';
  const query = pathAndQueryOf(url).slice(pathOf(url).length);
  const folders = [site, ...parts.slice(0, MOST_FOLDERS)].map((part) => toFolder(safePart(percentDecode(part))));
  while (Buffer.byteLength(folders.join('/')) > MOST_FOLDER_BYTES) folders.pop();
  const file = safePart(percentDecode((last || indexName) + query));
  const name = [...folders, file].join('/');
  const isWhole = name === site + pathAndQueryOf(url) + (last ? '' : indexName) && last !== indexName;
  return {
    folders,
    file,
    isUnique: isWhole && !key && !url.includes('#') && PLAIN.test(name) && !hostOf(url).includes('+'),
  };
}

const hashOf = (request: Named): string => `~${digest(keyOf(request)).slice(0, 16)}`;

/** Of a page's Markdown. No folder ends as a file does. */
export function fileNameOf(request: Named): string {
  const { folders, file, isUnique } = mirrorOf(request, 'index', (part) => part.replace(/\.md$/i, '_md'));
  return `${folders.join('/')}/${file}${isUnique ? '' : hashOf(request)}.md`;
}

/** The ending of a name, if it is that of a known type. */
const endingOf = (name: string): string | undefined =>
  mime.getType(name) ? /\.[a-z\d]+$/i.exec(name)?.[0] : undefined;

/** Of a page's body. It keeps the URL's ending or gets that of its type, and a folder with such an ending gets a tilde. */
export function bodyFileNameOf(request: Named, contentType = 'text/html'): string {
  const byType = `.${mime.getExtension(contentType) ?? 'bin'}`;
  const own = endingOf(pathOf(request.url));
  const ending = own ?? byType;
  const { folders, file, isUnique } = mirrorOf(request, byType === '.html' || own ? 'index.html' : 'index');
  const path = folders.map((folder, level) => (level > 0 && endingOf(folder) ? `${folder}~` : folder)).join('/');
  if (!file.endsWith(ending)) return `${path}/${file}${hashOf(request)}${ending}`;
  return `${path}/${file.slice(0, -ending.length)}${isUnique ? '' : hashOf(request)}${ending}`;
}
