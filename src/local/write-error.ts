import { messageOf } from '../model/errors.js';

export class WriteError extends Error {
  override name = 'WriteError';

  constructor(file: string, cause: unknown) {
    const advice = 'What was stored before is safe. Make room on the disk, and go on with --resume.';
    super(`Cannot write ${file}: ${messageOf(cause)}\n${advice}`, { cause });
  }
}
