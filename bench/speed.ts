// The speed benchmarks. `npm run bench` runs all; `npm run bench -- manuals scale` runs those named.
import { cpus } from 'node:os';
import { rendering } from './render.js';
import { api, bundles } from './speed/api.js';
import { commands } from './speed/commands.js';
import { handler, jdk, manuals } from './speed/manuals.js';
import { realSite } from './speed/real-site.js';
import { refresh } from './speed/refresh.js';
import { manyHosts, scale, shapes } from './speed/scale.js';
import { slowPages } from './speed/slow-pages.js';

const BENCHMARKS: Record<string, () => Promise<void>> = {
  manuals,
  jdk,
  realSite,
  handler,
  refresh,
  slowPages,
  shapes,
  scale: scale(100_000),
  million: scale(1_000_000),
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
