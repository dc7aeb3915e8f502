// Bundles the command line, the library and the pool's threads, because Node takes longer to load their hundreds of
// modules than to crawl a small site.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { ESM_BUNDLE } from '../dist/infra/esm-bundle.js';

const OUT = 'dist/bin';

/**
 * What every crawl loads. Other dependencies stay outside, and are loaded by the commands that need them. Those of the
 * command line alone are development dependencies, and so are always bundled.
 */
const INLINED = [
  '@exodus/bytes',
  'encoding-sniffer',
  'entities',
  'fastest-levenshtein',
  'ipaddr.js',
  'lru-cache',
  'p-map',
  're2js',
  'tldts',
  'tough-cookie',
  'zod',
];

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

rmSync(OUT, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: {
    ripplecrawl: 'dist/src/cli/main.js',
    index: 'dist/src/index.js',
    'pool-worker': 'dist/src/page/pool-worker.js',
  },
  outdir: OUT,
  ...ESM_BUNDLE,
  splitting: true,
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'none',
  metafile: true,
  external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !INLINED.includes(name)),
});

const packages = new Set(
  Object.keys(metafile.inputs).flatMap((file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
);
const licences = [...packages].flatMap((folder) =>
  readdirSync(folder)
    .filter((file) => /^licen[cs]e/i.test(file))
    .map((file) => `# ${folder.split('node_modules/').at(-1)}\n\n${readFileSync(join(folder, file), 'utf8')}`),
);
writeFileSync(join(OUT, 'LICENSES.txt'), licences.join('\n\n'));
