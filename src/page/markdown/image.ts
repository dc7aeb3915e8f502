import { type Element, isElement } from '../tree.js';

/** Where scripts that load images late keep the address, while `src` is missing or a placeholder. */
const LAZY = /^data-(?:lazy-?)?(?:src|original|lazy|srcset)$/;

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
    .map((name) =>
      name.endsWith('srcset') ? attributes[name]?.match(/[^\s,]\S*/)?.[0].replace(/,$/, '') : attributes[name],
    )
    .find((address) => address && !/^(?:data|about):/.test(address));
}
