// The speed benchmarks. `npm run bench` runs all; `npm run bench -- manuals scale` runs those named.
import { cpus } from 'node:os';
import { rendering } from './render.js';
import { api, bundles } from './speed/api.js';
import { commands } from './speed/commands.js';
import { handler, manuals } from './speed/manuals.js';
import { manyHosts, scale } from './speed/scale.js';
import { slowPages } from './speed/slow-pages.js';

const BENCHMARKS: Record<string, () => Promise<void>> = {
  manuals,
  handler,
  slowPages,
  scale,
  manyHosts,
  commands,
  api,
  bundles,
  rendering,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const unknown = names.find((name) => !BENCHMARKS[name]);
if (unknown) throw new Error(`There is no benchmark ${unknown}. Choose from: ${Object.keys(BENCHMARKS).join(', ')}`);

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}`);
for (const name of names) {
  console.log(`\n## ${name}\n`);
  await BENCHMARKS[name]?.();
}
