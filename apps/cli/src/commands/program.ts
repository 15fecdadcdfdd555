import { createRequire } from 'node:module';
import { Command } from 'commander';
import { bundle } from '#local';
import { examples } from '../options.js';
import { agents } from './agents.js';
import { approvals } from './approvals.js';
import { ask } from './ask.js';
import { audit } from './audit.js';
import { budgets } from './budgets.js';
import { chat } from './chat.js';
import { clients } from './clients.js';
import { deploy } from './deploy.js';
import { doctor } from './doctor.js';
import { enrol } from './enrol.js';
import { erase } from './erase.js';
import { conversations, runs } from './history.js';
import { keys } from './keys.js';
import { migrate } from './migrate.js';
import { newAgent } from './new.js';
import { routing } from './routing.js';
import { schedules } from './schedules.js';
import { secrets } from './secrets.js';
import { serve } from './serve.js';
import { tasks } from './tasks.js';
import { token } from './token.js';
import { up } from './up.js';
import { usage } from './usage.js';
import { webhooks } from './webhooks.js';
import { workflows } from './workflows.js';

/** Every command's file is loaded on each start, so what is heavy (Nest, TypeORM) is imported inside its action. */
const COMMANDS: Record<string, Command[]> = {
  'Run a network:': [up, serve, newAgent, doctor, deploy, secrets, migrate],
  'Use it:': [ask, chat, agents, runs, conversations, tasks, webhooks, workflows, routing, approvals, schedules],
  'Control access:': [token, clients, enrol, keys, audit, erase, usage, budgets],
};

export function createProgram(): Command {
  const { version, description } = createRequire(import.meta.url)('rookery/package.json') as Record<string, string>;
  const program = new Command('rookery')
    .description(String(description))
    .version(String(version))
    // A command then reads all that follows its name, which `CommandGroup` needs.
    .enablePositionalOptions()
    .addHelpText('after', examples('up', `ask "${bundle.examples.request}"`, 'help ask'));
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
