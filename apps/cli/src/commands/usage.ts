import type { UsageReport } from '#api';
import { connect } from '../client/connect.js';
import { clientCommand, type ConnectionOptions, examples } from '../options.js';
import { printJson, printList } from '../terminal/output.js';

type Filters = Partial<Record<'since' | 'until' | 'subject' | 'agent' | 'model' | 'run' | 'tenant', string>>;

export const usage = clientCommand('usage')
  .description('show the tokens that models have used, and their cost')
  .option('--by <group>', 'model, agent, subject, run, task or day', 'model')
  .option('--since <time>', 'a date, or a time with its zone')
  .option('--until <time>', 'the same')
  .option('--subject <subject>', "only this user's")
  .option('--agent <name>', "only this agent's")
  .option('--model <name>', "only this model's")
  .option('--run <id>', "only this run's")
  .option('--tenant <name>', 'for an operator: another tenant')
  .addHelpText('after', examples('usage', 'usage --by subject --since 2030-01-01'))
  .action(async (options: ConnectionOptions & Filters & { by: string }) => {
    const { by, since, until, subject, agent, model, run: runId, tenant } = options;
    const report = await (await connect(options)).usage({ by, since, until, subject, agent, model, runId, tenant });
    if (options.json) return printJson(report);
    printList<UsageReport['items'][number]>(
      report.calls > 0 ? [...report.items, { ...report, key: '(all)' }] : [],
      ({ key, calls, inputTokens: input, outputTokens: output, cost, unpricedCalls: unpriced }) => ({
        [by]: key,
        calls,
        input,
        output,
        cost,
        unpriced,
      }),
      { empty: 'No model has been used.' },
    );
  });
