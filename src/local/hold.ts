import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ConflictError } from '../model/errors.js';
import type { Key, Table } from '../storage/ports.js';
import { getOne, nextVersion } from '../storage/table.js';

// One process at a time works in a folder. It listens on a local socket and names that in the table. The system
// closes the socket however the process dies, which a lock file or a process id, which gets reused, cannot offer.

const KEY: Key = { pk: 'folder', sk: 'holder' };

interface Holder {
  socket: string;
  pid: number;
  /** A copy of the folder has this row too, but is not held. */
  folder: string;
}

function newSocketName(): string {
  const name = `ripplecrawl-${randomUUID().slice(0, 13)}`;
  if (process.platform === 'linux') return `\0${name}`;
  return process.platform === 'win32' ? `\\\\.\\pipe\\${name}` : join(tmpdir(), name);
}

async function isAlive(holder: Holder | undefined, folder: string): Promise<boolean> {
  if (holder?.folder !== folder) return false;
  const socket = connect(holder.socket);
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** `folder` tells one folder from another under any of its names. */
export async function isHeld(table: Table, folder: string): Promise<boolean> {
  return isAlive((await getOne<Holder>(table, KEY))?.value, folder);
}

/** Returns the function that lets go. */
export async function hold(table: Table, folder: string, name: string): Promise<() => void> {
  const holder: Holder = { socket: newSocketName(), pid: process.pid, folder };
  const server = createServer((socket) => socket.destroy())
    .listen(holder.socket)
    .unref();
  await once(server, 'listening');
  for (;;) {
    const row = await getOne<Holder>(table, KEY);
    if (await isAlive(row?.value, folder)) {
      server.close();
      throw new ConflictError(
        `${name} is in use by process ${row?.value.pid}. Wait for it, or run: ripplecrawl stop ${name}`,
      );
    }
    const [isOurs] = await table.swap([nextVersion(KEY, row, holder)]);
    if (isOurs) return () => void server.close();
  }
}
