import { isStreamedPiece } from '../tags.js';
import { ancestorsOf, DEEPEST, type Element, END_OF_FALLBACK, findAll, isElement, type Node } from '../tree.js';

const isSlot = ({ name, attributes }: Element): boolean => name === 'template' && /^[BP]:/.test(attributes.id ?? '');
const isPiece = ({ attributes }: Element): boolean => isStreamedPiece(attributes);
const numberOf = ({ attributes }: Element): string | undefined => attributes.id?.slice(2);

/**
 * React streams a page as a shell with slots (`<template id="B:1">`) and then as hidden pieces (`<div hidden
 * id="S:1">`), which scripts move into the slots. This does what those scripts do.
 */
export function assembleStreamed(page: Element): void {
  const slots = new Map(findAll(page, isSlot).map((slot) => [numberOf(slot), slot]));
  if (slots.size === 0) return;
  const parents = new Set<Element>();
  for (const piece of findAll(page, isPiece)) {
    const slot = slots.get(numberOf(piece));
    if (!slot?.parent || !isSlot(slot)) continue;
    const around = ancestorsOf(slot);
    if (around.length > DEEPEST || around.some(isPiece)) continue;
    [slot.name, slot.children, piece.children] = [piece.name, piece.children, []];
    for (const child of slot.children) if (isElement(child)) child.parent = slot;
    parents.add(slot.parent);
  }
  for (const parent of parents) parent.children = withoutFallbacks(parent.children);
}

/** What is shown while a piece loads stands between its `B:` slot and a comment. */
function withoutFallbacks(nodes: Node[]): Node[] {
  const kept: Node[] = [];
  let fallbackStart: number | undefined;
  for (const node of nodes) {
    kept.push(node);
    if (!isElement(node)) continue;
    if (node.attributes.id?.startsWith('B:')) fallbackStart = isSlot(node) ? undefined : kept.length;
    else if (node.name === END_OF_FALLBACK && fallbackStart) [kept.length, fallbackStart] = [fallbackStart, undefined];
  }
  return kept;
}
