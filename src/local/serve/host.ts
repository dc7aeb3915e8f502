import type { Options } from '../../model/options.js';
import { atApi, inFolder, type Whereabouts } from '../../results/whereabouts.js';

// What the console is told of the server that gave it out. This also runs in a browser.

export interface ConsoleHost {
  /** The folder or the API whose crawls it shows. */
  name: string;
  /** With `ui --api`, the URL that commands are to name. */
  api?: string;
  /** With `ui` on the folder of one crawl, that crawl's id. No other can be started there. */
  onlyCrawl?: string;
  /** What a new crawl's options are, if they are not given. */
  defaults: Options;
}

export function whereaboutsAt({ name, api, onlyCrawl }: ConsoleHost, id: string, ownUrl: string): Whereabouts {
  return onlyCrawl ? inFolder(name) : atApi(api ?? ownUrl, id);
}
