import { path } from '#rest-client';
import type { ConnectionOptions } from '../options.js';
import { type Cell, printList, printResult } from '../terminal/output.js';
import { connect } from './connect.js';

/** The action of a command that lists all of a collection, filtered by the command's own options. */
export function listing<Item>(collection: string, rowOf: (item: Item) => Record<string, Cell>) {
  return async ({ url, json, ...filter }: ConnectionOptions): Promise<void> =>
    printList(await (await connect({ url })).list<Item>(collection, filter), rowOf, { json });
}

/** The action of a command that deletes the item that its argument names. With --json it prints `{ id, revoked: true }` or the like. */
export function deletion(collection: string, key: 'id' | 'name', done: 'Deleted' | 'Removed' | 'Revoked') {
  return async (name: string, options: ConnectionOptions): Promise<void> => {
    await (await connect(options)).request('DELETE', collection + path`/${name}`);
    printResult({ [key]: name, [done.toLowerCase()]: true }, `${done} ${name}.`, options);
  };
}
