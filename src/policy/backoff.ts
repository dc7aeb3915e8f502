const FIRST_MS = 1000;
const LONGEST_MS = 60_000;

/** The wait after so many failures in a row. */
export const backoffMs = (failures: number): number => Math.min(FIRST_MS * 2 ** (failures - 1), LONGEST_MS);
