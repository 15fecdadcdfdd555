import { Command } from 'commander';
import type { Key } from '#api';
import { path } from '../client/api.js';
import { connect } from '../client/connect.js';
import { clientCommand, type ConnectionOptions, examples } from '../options.js';
import { print, printJson, printList, remark } from '../terminal/output.js';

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
    if (options.json) printJson(key);
    else print(`The key ${key.id} signs from now on.`);
  });

const revoke = clientCommand('revoke')
  .description("stop a key's tokens at once")
  .argument('<id>', "the key's id")
  // An id may start with a hyphen.
  .allowUnknownOption()
  .action(async (id: string, options: ConnectionOptions) => {
    await (await connect(options)).request('DELETE', path`/keys/${id}`);
    remark(`Revoked ${id}.`);
  });

export const keys = new Command('keys')
  .summary("rotate the token endpoint's signing key")
  .addCommand(list, { isDefault: true })
  .addCommand(rotate)
  .addCommand(revoke)
  .addHelpText('after', examples('keys', 'keys rotate'));
