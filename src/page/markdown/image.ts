import { srcsetUrls } from '../scan.js';
import { type Element, isElement } from '../tree.js';

/** Where scripts that load images late keep the address, while `src` is missing or a placeholder. */
const LAZY = /^data-(?:lazy-?)?(?:src|original|lazy|srcset)$/;

/** In pixels. */
const LARGEST_ICON = 32;

/** A small picture that the page gives no text for says nothing. One that loads late may be small only until then. */
export function isDecoration({ attributes }: Element): boolean {
  const { alt, width, height } = attributes;
  const isSmall = Number(width) <= LARGEST_ICON && Number(height) <= LARGEST_ICON;
  return isSmall && !alt?.trim() && !Object.keys(attributes).some((name) => LAZY.test(name));
}

/** The address of an image, as the page writes it. */
export function sourceOf({ attributes, parent }: Element): string | undefined {
  const lazy = Object.keys(attributes).filter((name) => LAZY.test(name));
  const first = parent?.name === 'picture' ? parent.children.find(isElement) : undefined;
  return (
    addressIn(attributes, [...lazy.sort(), 'src', 'srcset']) ??
    (first && addressIn(first.attributes, ['data-srcset', 'srcset']))
  );
}

function addressIn(attributes: Element['attributes'], names: string[]): string | undefined {
  return names
    .map((name) => (name.endsWith('srcset') ? srcsetUrls(attributes[name] ?? '')[0] : attributes[name]))
    .find((address) => address && !/^(?:data|about):/.test(address));
}
