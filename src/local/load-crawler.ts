import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import * as authoring from '../authoring.js';
import type { CrawlerDefinition } from '../model/definition.js';
import { InputError, messageOf } from '../model/errors.js';
import { type Program, toProgram } from '../model/program.js';

/** Loads a TypeScript or JavaScript module whose default export is a crawler. */
export async function loadCrawler(file: string): Promise<Program> {
  if (!existsSync(file)) throw new InputError(`There is no crawler module ${file}`);
  const { createJiti } = await import('jiti');
  // The module need not stand in a project that has the package installed.
  const virtualModules = { ripplecrawl: { ...authoring } };
  const jiti = createJiti(import.meta.url, {
    virtualModules,
    fsCache: false,
    moduleCache: false,
    interopDefault: false,
  });
  try {
    const module = await jiti.import<{ default?: CrawlerDefinition } & CrawlerDefinition>(resolve(file));
    const definition = module.default ?? (file.endsWith('.cjs') ? module : undefined);
    if (!definition) throw new Error('it needs "export default defineCrawler({ ... })"');
    return toProgram(definition);
  } catch (error) {
    throw new InputError(`Cannot use the crawler ${file}: ${messageOf(error)}`);
  }
}
