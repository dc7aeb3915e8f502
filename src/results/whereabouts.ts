// How the commands that we suggest name a crawl. This also runs in a browser.

export interface Whereabouts {
  /** Such as `The crawl is in docs.example`. */
  where: string;
  /** The arguments that name it to `export` or `--since`. */
  target: string;
  /** The arguments with which `crawl` goes on with it, and those with which it crawls again. */
  resume: string;
  again: string;
}

/** Double quotes mean the same to sh, cmd.exe and PowerShell, but for these. */
const SPECIAL_IN_DOUBLE_QUOTES = /["$`!]|\\(\\|\n|$)/;

/** For a command that the user may paste. */
export function shellWord(word: string, isWindows: boolean = globalThis.process?.platform === 'win32'): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  if (isWindows) return `"${word.replace(/\\$/, '/').replaceAll('"', '""')}"`;
  return SPECIAL_IN_DOUBLE_QUOTES.test(word) ? `'${word.replaceAll("'", `'\\''`)}'` : `"${word}"`;
}

export function inFolder(path: string): Whereabouts {
  const word = shellWord(path.startsWith('-') ? `./${path}` : path);
  return {
    where: `The crawl is in ${path}`,
    target: word,
    resume: `--out ${word} --resume`,
    again: `--out ${word} --refresh`,
  };
}

export function atApi(apiUrl: string, id: string): Whereabouts {
  const api = `--api ${shellWord(apiUrl.replace(/\/$/, ''))}`;
  const target = `${id} ${api}`;
  return {
    where: `The crawl's id is ${id}`,
    target,
    resume: `${api} --out ${id} --resume`,
    again: `--since ${target}`,
  };
}

/** For a reader who has to fill in the name. */
export const SOMEWHERE: Whereabouts = inFolder('FOLDER');
