import type { Key } from '#api';
import { deletion, listing } from '../client/actions.js';
import { connect } from '../client/connect.js';
import { CommandGroup } from '../command-group.js';
import { clientCommand, type ConnectionOptions, examples } from '../options.js';
import { printResult } from '../terminal/output.js';

const list = clientCommand('list')
  .description('list the keys that are trusted')
  .action(
    listing<Key>('/keys', ({ id, createdAt, expiresAt }) => ({
      id,
      created: createdAt,
      state: expiresAt ? `trusted until ${expiresAt}` : 'signs',
    })),
  );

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
  .action(deletion('/keys', 'id', 'Revoked'));

export const keys = new CommandGroup('keys', [list, rotate, revoke])
  .summary("rotate the token endpoint's signing key")
  .addHelpText('after', examples('keys', 'keys rotate'));
