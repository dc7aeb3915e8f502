import type { Structured } from '../model/record.js';
import type { Json } from '../model/request.js';
import { ancestorsOf, DEEPEST, type Element, isElement, type Test, walk } from './tree.js';

/** Where an element has its value, if not in `content` or in its text. */
const VALUE_ATTRIBUTES = new Map([
  ...['a', 'area', 'link'].map((name) => [name, 'href'] as const),
  ...['audio', 'embed', 'iframe', 'img', 'source', 'track', 'video'].map((name) => [name, 'src'] as const),
  ['object', 'data'],
  ['data', 'value'],
  ['meter', 'value'],
  ['time', 'datetime'],
]);
const URL_ATTRIBUTES = ['href', 'src', 'data'];

/** Nested properties repeat their text, and an item with several names or references stands several times. */
const MOST_CHARACTERS = 16_000_000;
/** What each element that is looked at counts for, so that the limit bounds the time as well. */
const CHARACTERS_PER_ELEMENT = 10;

type MicrodataItem = Structured['microdata'][number];

const wordsOf = (list = ''): string[] => list.match(/\S+/g) ?? [];
const isItem: Test = ({ attributes }) => attributes.itemscope !== undefined;
const isProperty: Test = ({ attributes }) => wordsOf(attributes.itemprop).length > 0;

/** A page's outermost items, in the shape of JSON-LD. `absolute` resolves a URL. */
export function microdataOf(root: Element, absolute: (href: string) => string): MicrodataItem[] {
  const items: Element[] = [];
  const byId = new Map<string, Element>();
  walk(root, (element) => {
    const { id } = element.attributes;
    if (id && !byId.has(id)) byId.set(id, element);
    if (isItem(element)) items.push(element);
  });
  const referred = new Set(items.flatMap(({ attributes }) => wordsOf(attributes.itemref).map((id) => byId.get(id))));
  const belongsToItem: Test = (item) =>
    isProperty(item) && (referred.has(item) || ancestorsOf(item).some((outer) => isItem(outer) || referred.has(outer)));
  const reader = new ItemReader(byId, absolute);
  return items.filter((item) => !belongsToItem(item)).map((item) => reader.read(item, []));
}

class ItemReader {
  #characters = 0;

  constructor(
    private readonly byId: Map<string, Element>,
    private readonly absolute: (href: string) => string,
  ) {}

  /** `around`: the items that this one is a property of. */
  read(item: Element, around: Element[]): MicrodataItem {
    const { itemtype, itemid } = item.attributes;
    const path = [...around, item];
    const values = new Map<string, Json[]>();
    if (itemtype?.trim()) values.set('@type', wordsOf(itemtype));
    if (itemid) values.set('@id', [itemid]);
    this.#count(`${itemtype}${itemid}`.length);
    for (const element of path.length > DEEPEST ? [] : this.#propertiesOf(item)) {
      if (path.includes(element)) continue;
      for (const name of wordsOf(element.attributes.itemprop)) {
        const value = isItem(element) ? this.read(element, path) : this.#valueOf(element);
        this.#count(name.length + (typeof value === 'string' ? value.length : 0));
        values.get(name)?.push(value) ?? values.set(name, [value]);
      }
    }
    return Object.fromEntries([...values].map(([name, all]) => [name, all.length > 1 ? all : all[0]]));
  }

  #propertiesOf({ children, attributes }: Element): Set<Element> {
    const found = new Set<Element>();
    const search = (element: Element): void => {
      this.#count(CHARACTERS_PER_ELEMENT);
      if (isProperty(element)) found.add(element);
      if (!isItem(element)) element.children.filter(isElement).forEach(search);
    };
    const referred = wordsOf(attributes.itemref).flatMap((id) => this.byId.get(id) ?? []);
    [...children.filter(isElement), ...referred].forEach(search);
    return found;
  }

  #valueOf(element: Element): string {
    const { name, attributes } = element;
    const attribute = attributes.content === undefined ? (VALUE_ATTRIBUTES.get(name) ?? '') : 'content';
    const value = attributes[attribute];
    const text =
      value === undefined ? this.#textOf(element) : URL_ATTRIBUTES.includes(attribute) ? this.absolute(value) : value;
    return text.replace(/\s+/g, ' ').trim();
  }

  #textOf({ name, children }: Element): string {
    this.#count(CHARACTERS_PER_ELEMENT);
    if (name === 'script' || name === 'style') return '';
    return children.map((child) => (isElement(child) ? this.#textOf(child) : child)).join('');
  }

  #count(characters: number): void {
    this.#characters += characters;
    if (this.#characters > MOST_CHARACTERS) throw new Error(`Its microdata has over ${MOST_CHARACTERS} characters`);
  }
}
