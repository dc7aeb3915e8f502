import { existsSync, readFileSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { basename, dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

interface SourceLine {
  file: string;
  line: number;
}

const STACK_FRAME = /^ +at (?:async )?(?:.*? \()?(.+):(\d+):(\d+)\)?$/gm;

const sourceMaps = new Map<string, SourceMap | undefined>();

/** Where in the user's own code an error came from, such as `crawler.ts:12`. Libraries and this package are skipped. */
export function placeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  // This module is in src/page, or in bin once the command line is bundled.
  const [here] = linesOf(new Error());
  const root = here?.file.replace(/(src[\\/]page|bin)[\\/][^\\/]+$/, '');
  const isOurs = (file: string): boolean => ['src', 'bin'].some((folder) => file.startsWith(root + folder + sep));
  const found = linesOf(error).find(({ file }) => !isOurs(file) && !file.split(sep).includes('node_modules'));
  if (!found) return undefined;
  const path = relative(process.cwd(), found.file);
  return `${path.startsWith('..') || isAbsolute(path) ? basename(path) : path}:${found.line}`;
}

function linesOf({ stack = '' }: Error): SourceLine[] {
  return [...stack.matchAll(STACK_FRAME)].flatMap(([, name = '', line, column]) => {
    const file = name.startsWith('file:///') ? fileURLToPath(name) : name;
    return isAbsolute(file) ? inSource(file, Number(line), Number(column)) : [];
  });
}

/** A bundle has a source map beside it. It is read only here, since `--enable-source-maps` would slow every start. */
function inSource(file: string, line: number, column: number): SourceLine {
  const mapFile = `${file}.map`;
  if (!sourceMaps.has(file)) {
    sourceMaps.set(file, existsSync(mapFile) ? new SourceMap(JSON.parse(readFileSync(mapFile, 'utf8'))) : undefined);
  }
  const entry = sourceMaps.get(file)?.findEntry(line - 1, column - 1);
  if (!entry || !('originalSource' in entry)) return { file, line };
  return { file: resolve(dirname(file), entry.originalSource), line: entry.originalLine + 1 };
}
