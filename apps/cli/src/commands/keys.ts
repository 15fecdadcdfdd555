import type { Key } from '#api';
import { path } from '#rest-client';
import { connect } from '../client/connect.js';
import { CommandGroup } from '../command-group.js';
import { clientCommand, type ConnectionOptions, examples } from '../options.js';
import { printList, printResult } from '../terminal/output.js';

const list = clientCommand('list')
  .description('list the keys that are trusted')
  .action(async (options: ConnectionOptions) => {
    const api = await connect(options);
    printList(
      await api.list<Key>('/keys'),
      {
        id: (key) => key.id,
        created: (key) => key.createdAt,
        state: (key) => (key.expiresAt ? `trusted until ${key.expiresAt}` : 'signs'),
      },
      options,
    );
  });

const rotate = clientCommand('rotate')
  .description("sign with a new key; the old one's tokens work until they expire")
  .action(async (options: ConnectionOptions) => {
    const key = await (await connect(options)).post<Key>('/keys');
    printResult(key, `The key ${key.id} signs from now on.`, options);
  });

const revoke = clientCommand('revoke')
  .description("stop a key's tokens at once")
  .argument('<id>', "the key's id")
  // An id may start with a hyphen.
  .allowUnknownOption()
  .action(async (id: string, options: ConnectionOptions) => {
    await (await connect(options)).request('DELETE', path`/keys/${id}`);
    printResult({ id, revoked: true }, `Revoked ${id}.`, options);
  });

export const keys = new CommandGroup('keys', [list, rotate, revoke])
  .summary("rotate the token endpoint's signing key")
  .addHelpText('after', examples('keys', 'keys rotate'));
