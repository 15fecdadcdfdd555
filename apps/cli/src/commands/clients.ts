import type { Client, CreatedClient } from '#api';
import { splitScopes } from '#auth/secrets';
import { deletion, listing } from '../client/actions.js';
import { connect } from '../client/connect.js';
import { CommandGroup } from '../command-group.js';
import { clientCommand, type ConnectionOptions, examples } from '../options.js';
import { print, printJson, remark } from '../terminal/output.js';

const list = clientCommand('list')
  .description('list the clients')
  .option('--tenant <tenant>', "only this tenant's")
  .action(
    listing<Client>('/clients', ({ id, name, tenant, scopes, revokedAt: revoked }) => ({
      id,
      name,
      tenant,
      scopes: scopes.join(' '),
      revoked,
    })),
  );

const create = clientCommand('create')
  .description('create a client, and print its id and secret')
  .argument('<name>', 'for people to tell clients apart')
  .option('--scope <scopes>', 'the most that its tokens may have, separated by spaces (default: "a2a")', splitScopes)
  .option('--tenant <tenant>', 'its tenant (default: your own)')
  .action(async (name: string, options: ConnectionOptions & { scope?: string[]; tenant?: string }) => {
    const api = await connect(options);
    const request = { name, scopes: options.scope, tenant: options.tenant };
    const client = await api.post<CreatedClient>('/clients', request);
    if (options.json) return printJson(client);
    print(`ROOKERY_CLIENT_ID=${client.id}\nROOKERY_CLIENT_SECRET=${client.secret}`);
    remark('Keep the secret now. It cannot be shown again.');
  });

const revoke = clientCommand('revoke')
  .description('revoke a client, and the tokens that it has')
  .argument('<id>', "the client's id")
  .action(deletion('/clients', 'id', 'Revoked'));

export const clients = new CommandGroup('clients', [list, create, revoke])
  .summary('create and revoke OAuth clients')
  .addHelpText('after', examples('clients create billing --scope "a2a orders:write"', 'clients revoke ID'));
