import { InputError } from './errors.js';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Reads a duration such as `90s`, `10m`, `1.5h` or `7d`. */
export function toMs(duration: string): number {
  const [, amount, unit = ''] = /^(\d{1,9}(?:\.\d+)?) ?(ms|s|m|h|d)$/.exec(duration.trim().toLowerCase()) ?? [];
  if (!amount) throw new InputError('a duration is a number with a unit, such as 90s, 10m, 12h or 7d');
  return Math.round(Number(amount) * (UNIT_MS[unit] ?? 0));
}
