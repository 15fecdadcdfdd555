import { Command } from 'commander';
import { connect } from '../client/connect.js';
import { clientCommand, type ConnectionOptions, examples } from '../options.js';
import { printList } from '../terminal/output.js';

interface Agent {
  name: string;
  version: string;
  health: string;
  skills: { id: string }[];
  instances: unknown[];
}

const list = clientCommand('list')
  .description('list the agents')
  .action(async (options: ConnectionOptions) => {
    const api = await connect(options);
    printList(
      await api.list<Agent>('/agents'),
      { name: (agent) => agent.name, health: (agent) => agent.health },
      options,
    );
  });

export const agents = new Command('agents')
  .summary('list, register and remove agents')
  .addCommand(list, { isDefault: true })
  .addHelpText('after', examples('agents'));
