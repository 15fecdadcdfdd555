import { openAsBlob } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { lookup } from 'mime-types';
import type { Part } from '#api';
import type { RookeryClient } from '#rest-client';
import { EXIT, Failure } from '../failure.js';

/** Every skill can read an inline file, so files go inline while they fit well within a request. */
const INLINE_BYTES = 8 * 1024 * 1024;

/** Local files as parts of a request. The large ones are uploaded. */
export async function attach(api: RookeryClient, paths: string[]): Promise<Part[]> {
  const files = await Promise.all(paths.map(async (path) => ({ path, size: await sizeOf(path) })));
  const parts: Part[] = [];
  let room = INLINE_BYTES;
  for (const { path, size } of files) {
    const about = { filename: basename(path), mediaType: lookup(path) || 'application/octet-stream' };
    if (size <= room) {
      room -= size;
      parts.push({ raw: await readFile(path, 'base64'), ...about });
    } else {
      const blob = await openAsBlob(path, { type: about.mediaType });
      if (blob.size !== size) throw new Failure(`--file: this version of Node cannot read all of ${path}.`, EXIT.usage);
      const { url } = await api.files.upload(blob, about.filename);
      parts.push({ url, ...about });
    }
  }
  return parts;
}

async function sizeOf(path: string): Promise<number> {
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile()) throw new Failure(`--file: ${path} is not a file.`, EXIT.usage);
  return found.size;
}
