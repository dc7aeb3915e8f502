// What a crawler module may import from the package. It is all that `--crawler` and a Lambda bundle give it.
export { defineCrawler } from './model/definition.js';
export { InputError } from './model/errors.js';
export { FetchError } from './model/failure.js';
