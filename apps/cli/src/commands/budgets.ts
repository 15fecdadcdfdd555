import { InvalidArgumentError, Option } from 'commander';
import type { Budget } from '#api';
import { path } from '#rest-client';
import { deletion, listing } from '../client/actions.js';
import { connect } from '../client/connect.js';
import { CommandGroup } from '../command-group.js';
import { clientCommand, type ConnectionOptions, examples } from '../options.js';
import { printResult } from '../terminal/output.js';

const named = (name: string, description: string) =>
  clientCommand(name).description(description).argument('<name>', "the budget's name");

const limitOf = ({ tokens, cost, per }: Pick<Budget, 'tokens' | 'cost' | 'per'>) =>
  `${cost ?? `${tokens} tokens`} a ${per}`;

function amount(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text)) throw new InvalidArgumentError('Expected a number, such as 100000 or 2.50.');
  return Number(text);
}

const list = clientCommand('list')
  .description('list the budgets')
  .action(
    listing<Budget>('/budgets', ({ name, spent, subject, agent, ...limit }) => ({
      name,
      limit: limitOf(limit),
      spent,
      subject,
      agent,
    })),
  );

const save = named('save', 'create or replace a budget')
  .addOption(new Option('--tokens <count>', 'input and output together').argParser(amount).conflicts('cost'))
  .option('--cost <amount>', 'in the currency of MODEL_PRICES', amount)
  .requiredOption('--per <period>', 'run, day or month')
  .option('--subject <subject>', "cover only this user's calls")
  .option('--agent <name>', "cover only this agent's calls")
  .action(async (name: string, options: ConnectionOptions & Budget) => {
    const { tokens, cost, per, subject, agent } = options;
    const body = { tokens, cost, per, subject, agent };
    const budget = await (await connect(options)).json<Budget>('PUT', path`/budgets/${name}`, { body });
    printResult(budget, `${name} allows ${limitOf(budget)}.`, options);
  });

const remove = named('delete', 'delete a budget').action(deletion('/budgets', 'name', 'Deleted'));

export const budgets = new CommandGroup('budgets', [list, save, remove])
  .summary('cap what models may use')
  .addHelpText(
    'after',
    examples('budgets save daily --tokens 1000000 --per day', 'budgets save each-run --cost 0.50 --per run'),
  );
