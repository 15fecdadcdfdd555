import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { DocumentFile } from './read-document.js';

/** Hidden files, editors' lock files and backups, and what a system or a saved web page leaves beside documents. */
const CLUTTER =
  /^(\.|~\$|(__MACOSX|node_modules|Thumbs\.db|desktop\.ini)$)|(~|\.(png|jpe?g|gif|svg|webp|ico|css|js))$/i;

/** The files in and below a folder. Links are followed, because a Kubernetes ConfigMap is mounted as links. */
export async function listFiles(folder: string, prefix = '', seen = new Set<string>()): Promise<DocumentFile[]> {
  const real = await realpath(folder);
  if (seen.has(real)) return [];
  seen.add(real);

  const names = (await readdir(folder)).filter((name) => !CLUTTER.test(name)).sort();
  const entries = await Promise.all(names.map((name) => stat(join(folder, name)).catch(() => undefined)));
  const files: DocumentFile[][] = [];
  for (const [index, name] of names.entries()) {
    const [entry, path, source] = [entries[index], join(folder, name), prefix + name.normalize('NFC')];
    // What cannot be opened stays in the list, so that reading it reports it.
    const unopened = [{ path, source, size: 0, stamp: '' }];
    if (!entry) files.push(unopened);
    else if (entry.isDirectory()) files.push(await listFiles(path, `${source}/`, seen).catch(() => unopened));
    else if (entry.isFile()) files.push([{ path, source, size: entry.size, stamp: `${entry.ctimeMs}/${entry.size}` }]);
  }
  return files.flat();
}
