import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** The id of the one crawl in an `out` folder, and so the name of the folder that holds its blobs. */
export const FOLDER_CRAWL = 'ripplecrawl';

export const TABLE_FILE = 'ripplecrawl.mdb';

export const hasStore = (path: string): boolean => existsSync(join(path, TABLE_FILE));
