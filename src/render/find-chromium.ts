import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { InputError } from '../model/errors.js';

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome', 'msedge'];

/** Installers on macOS and Windows do not add it to PATH. */
const USUAL_PLACES = [
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
  'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe',
];

/** The path of the browser: the one that `setting` names, or else the first that is installed. */
export function findChromium(setting: string | undefined, playwrightsOwn: string): string {
  const folders = process.env.PATH?.split(delimiter).filter(Boolean) ?? [];
  const onPath = (name: string): string[] => folders.map((folder) => join(folder, name));
  const places = setting
    ? [setting, ...onPath(setting)]
    : [...PROGRAMS.flatMap(onPath), ...USUAL_PLACES, playwrightsOwn];
  const found = places.find(isProgram);
  if (found) return found;
  throw new InputError(
    `${setting ? `There is no program ${setting}` : 'Rendering needs Chromium, and there is none on PATH'}. ` +
      'Install it (apt install chromium, or npx playwright-core install chromium), or give its path with --chromium.',
  );
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
