export const names = (list: string): Set<string> => new Set(list.trim().split(/\s+/));

export const HEADINGS = names('h1 h2 h3 h4 h5 h6');

/** Elements that start and end a line. */
export const BLOCKS = new Set([
  ...HEADINGS,
  ...names(`address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form
    header hgroup hr legend li main menu nav ol option p pre section summary table tbody td tfoot th thead tr ul`),
]);

/** Blocks that only group other things, and that so can be a menu, a sidebar or the whole content. */
export const CONTAINERS = names('div section article aside header form ul ol dl td center');

/** Elements whose content a browser never shows as text. */
export const UNSEEN = names(
  'script style template title iframe noembed noframes datalist rp annotation annotation-xml',
);

/** React sends the late parts of a page in hidden elements, which its scripts then show. */
export const isStreamedPiece = ({ id }: { id?: string }): boolean => id?.startsWith('S:') === true;
