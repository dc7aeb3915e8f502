import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { draftIn, makeFolder } from '../destination.js';
import type { PageFile } from './page-files.js';

/** Returns a function that puts a file into a folder, where it takes its name only once it is whole. */
export async function folderWriter(folder: string, drafts = folder): Promise<(file: PageFile) => Promise<void>> {
  await makeFolder(drafts);
  const draft = draftIn(drafts);
  const made = new Set<string>();
  return async ({ name, bytes }) => {
    const path = join(folder, name);
    if (!made.has(dirname(path))) await makeFolder(dirname(path));
    made.add(dirname(path));
    // For many small files, the synchronous calls take a fraction of the CPU time.
    try {
      writeFileSync(draft, bytes);
      renameSync(draft, path);
    } catch (error) {
      rmSync(draft, { force: true });
      throw error;
    }
  };
}
