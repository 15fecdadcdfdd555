import { createRequire } from 'node:module';
import { Command } from 'commander';
import { agents } from './commands/agents.js';
import { ask } from './commands/ask.js';
import { audit } from './commands/audit.js';
import { chat } from './commands/chat.js';
import { clients } from './commands/clients.js';
import { doctor } from './commands/doctor.js';
import { enrol } from './commands/enrol.js';
import { erase } from './commands/erase.js';
import { keys } from './commands/keys.js';
import { migrate } from './commands/migrate.js';
import { newAgent } from './commands/new.js';
import { secrets } from './commands/secrets.js';
import { serve } from './commands/serve.js';
import { tasks } from './commands/tasks.js';
import { token } from './commands/token.js';
import { up } from './commands/up.js';
import { workflows } from './commands/workflows.js';
import { examples } from './options.js';

/** Every command's file is loaded on each start, so what is heavy (Nest, TypeORM) is imported inside its action. */
const COMMANDS: Record<string, Command[]> = {
  'Run a network:': [up, serve, newAgent, doctor, secrets, migrate],
  'Use it:': [ask, chat, agents, tasks, workflows],
  'Control access:': [token, clients, enrol, keys, audit, erase],
};

export function createProgram(): Command {
  const { version, description } = createRequire(import.meta.url)('rookery/package.json') as Record<string, string>;
  const program = new Command('rookery')
    .description(String(description))
    .version(String(version))
    // A command then reads all that follows its name, which `CommandGroup` needs.
    .enablePositionalOptions()
    .addHelpText('after', examples('up', 'ask "What is the sine of 0.5?"', 'help ask'));
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    for (const command of commands) program.addCommand(command.helpGroup(heading));
  }
  throwOnMisuse(program);
  return program;
}

function throwOnMisuse(command: Command): void {
  command.exitOverride().showHelpAfterError('Add --help to see the options and examples.');
  command.commands.forEach(throwOnMisuse);
}
