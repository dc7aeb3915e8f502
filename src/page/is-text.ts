import { isHtml, type MediaType } from './media-type.js';

/** Whether a body reads as text. An image or a PDF does not. */
export function isText(type: MediaType, body: Buffer): boolean {
  if (!type.essence) return isHtml(type, body) || !(isPdf(type, body) || body.subarray(0, 512).includes(0));
  return /^text\/|[/+-](json|ndjson|xml|javascript|yaml)$/.test(type.essence);
}

/** Servers often send a PDF as a download of no particular type. */
export const mayBePdf = ({ essence }: MediaType): boolean => !essence || /pdf|octet-stream|download/.test(essence);

export const isPdf = (type: MediaType, body: Buffer): boolean =>
  type.essence === 'application/pdf' || (mayBePdf(type) && body.toString('latin1', 0, 5) === '%PDF-');
