// Bundles src/console, which is written for browsers, into dist/console.
import { build } from 'esbuild';

await build({ entryPoints: ['src/console/document.ts'], outdir: 'dist/console', bundle: true, platform: 'node' });
