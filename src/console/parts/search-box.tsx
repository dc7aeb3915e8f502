import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';

/** The slash key leads here. The browser must not fill it in after Back, as the list would not follow. */
export function SearchBox({ value, onInput }: { value: string; onInput(text: string): void }): VNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function onKey(event: KeyboardEvent): void {
      if (event.key !== '/' || (event.target as Element).matches('input, textarea, select')) return;
      event.preventDefault();
      input.current?.focus();
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  return (
    <input
      ref={input}
      type="search"
      aria-label="Search the pages"
      aria-keyshortcuts="/"
      placeholder="Search the pages"
      autocomplete="off"
      dir="auto"
      value={value}
      onInput={({ currentTarget }) => onInput(currentTarget.value)}
    />
  );
}
