import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../model/errors.js';
import { type Options, optionsSchema, type Settings } from '../model/options.js';

/** These decide what a page gives. Changing one half way would leave a crawl that is complete by neither value. */
const FIXED = [
  'autoLinks',
  'checkAssets',
  'checkExternal',
  'dropParams',
  'ignoreRobots',
  'images',
  'render',
  'renderAuto',
  'sitemaps',
] as const;

const SCOPES: string[] = optionsSchema.shape.scope.unwrap().options;

export interface Resumption {
  settings: Settings;
  /** Links that were too deep or excluded have to be judged again. */
  rejudge: boolean;
  /** The reasons for which requests were skipped that may no longer hold. */
  lifted: string[];
}

const exclusionsOf = ({ exclude = [], rules = [] }: Options): string[] => [
  ...exclude.map((pattern) => `~${pattern}`),
  ...rules.filter((rule) => rule.startsWith('-')),
];

const inclusionsOf = ({ rules = [] }: Options): string[] => rules.filter((rule) => !rule.startsWith('-'));

/** No patterns at all let everything in. */
const includesMore = (before: string[] = [], after: string[] = []): boolean =>
  before.length > 0 && (after.length === 0 || after.some((pattern) => !before.includes(pattern)));

/** The first option by which two crawls would read the same page differently. */
export const changedReading = (before: Options, after: Options): string | undefined =>
  FIXED.find((name) => !isDeepStrictEqual(before[name] || false, after[name] || false));

/** The options of a crawl's next run: those given again replace the stored ones. */
export function resumeWith(stored: Settings, given: Options): Resumption {
  const settings: Settings = { ...stored, ...given } as Settings;
  // Rules that only exclude replace the exclusions, and leave the scope as it is.
  if (given.rules && inclusionsOf(given).length === 0) settings.rules = [...inclusionsOf(stored), ...given.rules];

  const changed = changedReading(stored, settings);
  if (changed) throw new InputError(`A resume cannot change ${changed}. Start a new crawl for that.`);
  const isWider =
    SCOPES.indexOf(settings.scope) > SCOPES.indexOf(stored.scope) ||
    includesMore(stored.include, settings.include) ||
    includesMore(inclusionsOf(stored), inclusionsOf(settings));
  if (isWider) throw new InputError('A resume cannot widen the scope or the inclusions. Start a new crawl for that.');

  const rose = (name: 'maxDepth' | 'maxPagesPerHost'): boolean =>
    (settings[name] ?? Infinity) > (stored[name] ?? Infinity);
  const differs = (name: keyof Options): boolean => !isDeepStrictEqual(stored[name], settings[name]);
  const excludesLess = exclusionsOf(stored).some((exclusion) => !exclusionsOf(settings).includes(exclusion));
  const lifts = {
    excluded: excludesLess,
    'host-limit': rose('maxPagesPerHost'),
    type: differs('types'),
    'private-address': differs('allowPrivate') || differs('allowRanges'),
  };
  const lifted = Object.entries(lifts).flatMap(([reason, isLifted]) => (isLifted ? reason : []));
  return { settings, rejudge: excludesLess || rose('maxDepth'), lifted };
}
