import type { Structured } from '../model/record.js';
import type { Json } from '../model/request.js';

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

/** Nested properties repeat their text, and an item with several names stands several times. */
const MOST_CHARACTERS = 16_000_000;

type Properties = Map<string, Json[]>;

interface OpenElement {
  /** Of the item that the properties below this element belong to. */
  properties?: Properties;
  /** The names under which its value goes to the item above it. */
  names: string[];
  isItem: boolean;
  value?: string;
  textFrom: number;
  charactersBefore: number;
}

/** Gathers a page's microdata from a parser's events, in the shape of JSON-LD. */
export class MicrodataReader {
  readonly items: Structured['microdata'] = [];
  readonly #open: OpenElement[] = [];
  readonly #texts: string[] = [];
  #characters = 0;

  constructor(private readonly absolute: (href: string) => string) {}

  open(name: string, attributes: Record<string, string>): void {
    const outer = this.#open.at(-1)?.properties;
    const isItem = 'itemscope' in attributes;
    const names = (outer && attributes.itemprop?.match(/\S+/g)) ?? [];
    this.#open.push({
      properties: isItem ? identityOf(attributes) : outer,
      names,
      isItem,
      value: names.length > 0 && !isItem ? this.#valueOf(name, attributes) : undefined,
      textFrom: this.#texts.length,
      charactersBefore: this.#characters,
    });
  }

  text(text: string): void {
    if (this.#open.at(-1)?.properties) this.#texts.push(text);
  }

  close(): void {
    const element = this.#open.pop();
    if (!element?.properties) return;
    const { properties, names, isItem, value, textFrom, charactersBefore } = element;
    if (isItem && names.length === 0) this.items.push(toItem(properties));
    if (names.length === 0) return;

    const text = isItem ? '' : (value ?? this.#texts.slice(textFrom).join(''));
    const size = text.length + (isItem ? this.#characters - charactersBefore : 0);
    this.#characters += names.length * size + names.join('').length - (isItem ? size : 0);
    if (this.#characters > MOST_CHARACTERS) throw new Error(`Its microdata has over ${MOST_CHARACTERS} characters`);
    const own = isItem ? toItem(properties) : text.replace(/\s+/g, ' ').trim();
    const outer = this.#open.at(-1)?.properties;
    for (const name of names) outer?.get(name)?.push(own) ?? outer?.set(name, [own]);
  }

  #valueOf(name: string, attributes: Record<string, string>): string | undefined {
    const attribute = 'content' in attributes ? 'content' : (VALUE_ATTRIBUTES.get(name) ?? '');
    const value = attributes[attribute];
    return value !== undefined && URL_ATTRIBUTES.includes(attribute) ? this.absolute(value) : value;
  }
}

function identityOf({ itemtype, itemid }: Record<string, string>): Properties {
  const properties: Properties = new Map();
  if (itemtype?.trim()) properties.set('@type', itemtype.trim().split(/\s+/));
  if (itemid) properties.set('@id', [itemid]);
  return properties;
}

const toItem = (properties: Properties): Record<string, Json | undefined> =>
  Object.fromEntries([...properties].map(([name, values]) => [name, values.length > 1 ? values : values[0]]));
