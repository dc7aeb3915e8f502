import type { Counts } from '../model/counts.js';

// How figures are put to people, in a terminal, the report and the console. This file also runs in browsers.

export const number = (value: number): string => String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',');

export const counted = (value: number, noun: string): string => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;

export function duration(ms: number): string {
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  const minutes = Math.floor(ms / 60_000);
  return minutes < 60
    ? `${minutes} min ${Math.floor(ms / 1000) % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const dollars = (usd: number): string => `$${usd.toFixed(usd < 0.1 ? 4 : 2)}`;

export function size(bytes: number): string {
  if (bytes < 1e3) return `${number(bytes)} B`;
  if (bytes < 1e6) return `${number(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

/** A URL as an address bar shows it. Spaces, invisible characters and those that change the direction stay escaped. */
export function readableUrl(url: string): string {
  return url.replace(/(?:%[89a-f][\da-f])+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes).replace(/[\p{C}\p{Z}]/gu, encodeURIComponent);
    } catch {
      return escapes;
    }
  });
}

export const byCount = (counts: Counts): [string, number][] => Object.entries(counts).sort(([, a], [, b]) => b - a);
