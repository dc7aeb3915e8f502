import { type ParserEvents, parseMarkup } from './parser.js';

export class ShallowParser {
  constructor(private readonly events: ParserEvents) {}

  end(html: string): void {
    parseMarkup(html, this.events);
  }
}
