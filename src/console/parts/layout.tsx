import type { ComponentChildren, VNode } from 'preact';
import type { Tone } from './text.js';

export function Logo(): VNode {
  return (
    <svg class="logo" viewBox="0 0 32 32" aria-hidden="true">
      <circle cx="16" cy="16" r="3.5" fill="currentColor" />
      <g fill="none" stroke="currentColor" stroke-width="2.5">
        <circle cx="16" cy="16" r="8.5" opacity=".7" />
        <circle cx="16" cy="16" r="14" opacity=".35" />
      </g>
    </svg>
  );
}

interface CardProps {
  title: string;
  id?: string;
  /** Stands beside the title. */
  note?: ComponentChildren;
  /** It shares its row with another card, where there is room. */
  half?: boolean;
  children: ComponentChildren;
}

export function Card({ title, id, note, half, children }: CardProps): VNode {
  return (
    <section id={id} class={half ? 'card half' : 'card'}>
      <header>
        <h2>{title}</h2>
        {note && <span class="quiet">{note}</span>}
      </header>
      {children}
    </section>
  );
}

export const Empty = ({ children }: { children: ComponentChildren }): VNode => <p class="empty">{children}</p>;

export function Tile({
  label,
  value,
  note,
  tone,
}: {
  label: string;
  value: string;
  note?: string;
  tone?: Tone;
}): VNode {
  return (
    <div class="tile">
      <dt>{label}</dt>
      <dd class={tone}>{value}</dd>
      {note && <dd class="quiet">{note}</dd>}
    </div>
  );
}

/** Names and values. Those without a value are left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }): VNode {
  const known = Object.entries(facts).filter(([, value]) => value !== undefined && value !== '');
  return (
    <dl class="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
