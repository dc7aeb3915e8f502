import type { CrawlerDefinition, Hooks } from './definition.js';
import { InputError } from './errors.js';
import { type Naming, type Options, parseOptions } from './options.js';
import { type Seed, type Seeds, toSeed } from './seeds.js';

/** A definition, checked and taken apart. */
export interface Program {
  options: Options;
  hooks: Hooks;
  /** Can be read once. */
  seeds: Seeds;
}

export const HOOKS: (keyof Hooks)[] = [
  'visit',
  'next',
  'shouldFetch',
  'requester',
  'login',
  'classify',
  'interact',
  'onEnd',
];

export function toProgram(definition: CrawlerDefinition, { spell, others = [] }: Naming = {}): Program {
  if (typeof definition !== 'object' || definition === null || Array.isArray(definition)) {
    throw new InputError("A crawler is an object, such as { seeds: ['https://example.com/'] }");
  }
  const { seeds, forceSeeds, include, exclude, render, ...more } = definition;
  const isHook = (name: string): boolean => HOOKS.some((hook) => hook === name);
  const hooks: Hooks = Object.fromEntries(Object.entries(more).filter(([name]) => isHook(name)));
  const rest: Options = Object.fromEntries(Object.entries(more).filter(([name]) => !isHook(name)));
  const { visit, ...single } = hooks;
  const isRouted = typeof visit === 'object' && visit !== null;
  const functions = { ...single, ...(isRouted ? prefixed('visit.', visit) : { visit }) };
  for (const [name, hook] of Object.entries(functions)) {
    if (hook !== undefined && typeof hook !== 'function') throw new InputError(`${name} must be a function`);
  }
  const given = {
    ...rest,
    autoLinks: rest.autoLinks ?? (isRouted ? false : undefined),
    include: toSources(include),
    exclude: toSources(exclude),
    render:
      typeof render === 'boolean'
        ? render
        : (toSources(render) ?? (hooks.interact && !rest.renderAuto ? true : undefined)),
  };
  const options = parseOptions(given, { spell, others: [...others, ...HOOKS, 'seeds', 'forceSeeds'] });
  return { options, hooks, seeds: toSeeds({ seeds, forceSeeds }) };
}

export const hasCode = ({ onEnd, ...hooks }: Hooks): boolean => Object.values(hooks).some(Boolean);

function prefixed(prefix: string, object: object): object {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [prefix + name, value]));
}

function toSources(patterns: unknown): unknown[] | undefined {
  if (patterns === undefined) return undefined;
  return [patterns].flat().map((one) => (one instanceof RegExp ? `${one.ignoreCase ? '(?i)' : ''}${one.source}` : one));
}

async function* toSeeds(lists: Pick<CrawlerDefinition, 'seeds' | 'forceSeeds'>): AsyncGenerator<Seed> {
  for (const [name, list = []] of Object.entries(lists)) {
    const isList =
      typeof list === 'object' && list !== null && (Symbol.iterator in list || Symbol.asyncIterator in list);
    if (!isList) throw new InputError(`${name} must be a list of URLs`);
    for await (const seed of list) yield toSeed(seed, name === 'forceSeeds');
  }
}
