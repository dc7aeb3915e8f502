// How well the main content is chosen. With the folder of a split of WCXB (see docs/content.md), it scores those
// pages. Without one, it checks that the installed manuals keep their code blocks and tables.
import { checkManuals } from './content/manuals.js';
import { scoreWcxb } from './content/wcxb.js';

const [folder] = process.argv.slice(2);
if (folder) scoreWcxb(folder);
else checkManuals();
