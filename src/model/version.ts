/** The same as in package.json; a test keeps it so. */
export const VERSION = '0.2.0';

/** Of stored crawls. docs/format.md describes it. */
export const FORMAT = 2;
