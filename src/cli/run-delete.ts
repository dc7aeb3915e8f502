import { ApiClient } from '../client/client.js';
import { crawlPath } from '../client/remote-source.js';
import { tell } from './terminal.js';

export async function runDelete(id: string, api: string): Promise<void> {
  await new ApiClient(api).json('DELETE', crawlPath(id));
  tell(`The crawl ${id} is being deleted.`);
}
