import { spawnSync } from 'node:child_process';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { createRequire } from 'node:module';

// LMDB maps its file into memory, and reading past the end of a cut one kills the process with SIGBUS.

/** Where lmdb keeps these in each of its first two pages. */
const META = { magicAt: 24, pageSizeAt: 48, lastPageAt: 144, bytes: 152 };
const MAGIC = 0xbeefc0de;

const READ_ALL = `
  const db = require(process.argv[1]).open({ path: process.argv[2], noSubdir: true, readOnly: true, encoding: 'binary' });
  for (const _ of db.getRange());`;

/** Whether a table's file has lost its end. */
export function isCut(file: string): boolean {
  const descriptor = openSync(file, 'r');
  try {
    const { size } = fstatSync(descriptor);
    const metaAt = (position: number): Buffer => {
      const bytes = Buffer.alloc(META.bytes);
      readSync(descriptor, bytes, 0, META.bytes, position);
      return bytes;
    };
    const first = metaAt(0);
    if (first.readUInt32LE(META.magicAt) !== MAGIC) return size > 0;
    const pageSize = first.readUInt32LE(META.pageSizeAt);
    const pages = [first, metaAt(pageSize)].map((meta) => Number(meta.readBigUInt64LE(META.lastPageAt)) + 1);
    if (size >= Math.max(2, ...pages) * pageSize) return false;
  } finally {
    closeSync(descriptor);
  }
  // A whole file may end before its last page, if that is free. Another process finds out, at its own risk.
  const lmdb = createRequire(import.meta.url).resolve('lmdb');
  return spawnSync(process.execPath, ['-e', READ_ALL, lmdb, file], { stdio: 'ignore' }).status !== 0;
}
