import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { BROWSER_PACKAGES, copyChromium } from './chromium.js';
import { ESM_BUNDLE } from './esm-bundle.js';

export interface BundleContents {
  entry: 'starter' | 'fetcher' | 'advancer';
  /** The path of the user's crawler module. */
  crawler?: string;
  withChromium?: boolean;
  /** Without them, all work on pages runs on the main thread, where a PDF has no limit of time or memory. */
  withThreads?: boolean;
}

const THREAD_IMPORT = { imports: { '#pool-worker': './pool-worker.mjs' } };

const ownFile = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** Bundles a function, without Docker, into a folder that lasts while `use` runs. Its handler is `index.handler`. */
export function withBundle<T>(
  { entry, crawler, withChromium, withThreads }: BundleContents,
  use: (folder: string) => T,
): T {
  if (crawler !== undefined && !existsSync(crawler)) throw new Error(`There is no crawler module ${resolve(crawler)}`);
  const folder = mkdtempSync(join(tmpdir(), 'ripplecrawl-bundle-'));
  const contents = `
    import { createHandler } from ${JSON.stringify(ownFile(`functions/${entry}.js`))};
    ${crawler === undefined ? 'const crawler = undefined' : `import crawler from ${JSON.stringify(resolve(crawler))}`};
    export const handler = createHandler(crawler);`;
  const index = join(folder, 'entry.js');
  try {
    writeFileSync(index, contents);
    buildSync({
      ...ESM_BUNDLE,
      entryPoints: { index, ...(withThreads && { 'pool-worker': ownFile('src/page/pool-worker.js') }) },
      outdir: folder,
      outExtension: { '.js': '.mjs' },
      splitting: true,
      // Names stay, for stack traces and for user code that reads them. So does syntax, which takes seconds to minify.
      minifyWhitespace: true,
      alias: { ripplecrawl: ownFile('src/authoring.js') },
      external: BROWSER_PACKAGES,
      define: { __dirname: 'import.meta.dirname', __filename: 'import.meta.filename' },
      // A handler's error names the user's file and line by them.
      sourcemap: entry === 'fetcher' && crawler !== undefined && 'external',
      sourcesContent: false,
      logLevel: 'silent',
    });
    rmSync(index);
    if (withThreads) writeFileSync(join(folder, 'package.json'), JSON.stringify(THREAD_IMPORT));
    if (withChromium) copyChromium(folder);
    return use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
