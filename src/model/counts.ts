export type Counts = Record<string, number>;

export const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

export function count(counts: Counts, name: string | number, amount = 1): void {
  const total = (counts[name] ?? 0) + amount;
  if (total === 0) delete counts[name];
  else counts[name] = total;
}

export function addCounts(counts: Counts, more: Counts | undefined, sign = 1): Counts {
  for (const name in more) count(counts, name, sign * (more[name] ?? 0));
  return counts;
}
