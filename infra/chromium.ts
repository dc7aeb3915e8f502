import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { ESM_BUNDLE } from './esm-bundle.js';

/** They read their own files at run time, so no bundle can hold them. */
export const BROWSER_PACKAGES = ['playwright-core', '@sparticuz/chromium'];

/** Lambda shares out CPU by memory, and this is the first size with more than one core. */
export const CHROMIUM_MEMORY_MB = 2048;

/** Tells the unpacker where its archives are, since each version looks for them from another folder. */
const UNPACKER = `
  import { fileURLToPath } from 'node:url';
  import build from '@sparticuz/chromium';
  export default { executablePath: () => build.executablePath(fileURLToPath(new URL('bin', import.meta.url))) };`;

/** Puts Playwright, and a build of Chromium for Lambda on x86-64, where the bundle in a folder will find them. */
export function copyChromium(bundleFolder: string): void {
  const copy = (name: string, part = ''): void =>
    cpSync(join(locate(name), part), join(bundleFolder, 'node_modules', name, part), {
      recursive: true,
      dereference: true,
    });
  copy('playwright-core');
  copy('@sparticuz/chromium', 'bin');

  // The unpacker is bundled by itself, which takes its dependencies along however they were installed.
  const target = join(bundleFolder, 'node_modules/@sparticuz/chromium');
  const stdin = { contents: UNPACKER, resolveDir: dirname(locate('@sparticuz/chromium')) };
  buildSync({ ...ESM_BUNDLE, stdin, outfile: join(target, 'index.js'), minify: true });
  writeFileSync(join(target, 'package.json'), JSON.stringify({ type: 'module', exports: './index.js' }));
}

/** The folder of a package, which need not export its package.json. */
function locate(name: string): string {
  const folders = createRequire(import.meta.url).resolve.paths(name) ?? [];
  const found = folders.map((folder) => join(folder, name)).find((folder) => existsSync(folder));
  if (found) return found;
  throw new Error(`The render prop needs two more packages: npm install ${BROWSER_PACKAGES.join(' ')}`);
}
