// Bundles src/console into one module for Node, which holds the browser's code for the console and the report as text.
import { readFileSync } from 'node:fs';
import { build } from 'esbuild';

const SHARED = { bundle: true, minify: true, tsconfig: 'src/console/tsconfig.json' };

async function forBrowser(entry) {
  const target = ['chrome123', 'firefox124', 'safari17.5'];
  return (await build({ ...SHARED, entryPoints: [`src/console/${entry}`], target, write: false })).outputFiles[0].text;
}

/** A page carries Preact, so it names its licence too. */
const NOTICE = '/*! Includes Preact, by Jason Miller and others, under the MIT licence: https://preactjs.com */\n';

const bundles = {
  app: { script: NOTICE + (await forBrowser('app/main.tsx')), style: await forBrowser('styles/app.css') },
  report: { script: NOTICE + (await forBrowser('report/main.tsx')), style: await forBrowser('styles/shared.css') },
};
const licences = ['preact', 'preact-render-to-string'].map((name) => readFileSync(`node_modules/${name}/LICENSE`));

await build({
  ...SHARED,
  entryPoints: ['src/console/html.tsx'],
  outdir: 'dist/console',
  format: 'esm',
  platform: 'node',
  target: 'node20',
  define: { BUNDLES: JSON.stringify(bundles) },
  footer: { js: `/*\n${licences.join('\n')}*/` },
});
