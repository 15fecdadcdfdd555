import type { Resent, UndeliveredWebhook } from '#api';
import { count } from '#config';
import { connect } from '../client/connect.js';
import { CommandGroup } from '../command-group.js';
import { EXIT, Failure } from '../failure.js';
import { clientCommand, type ConnectionOptions, examples, parsedBy } from '../options.js';
import { printList, printResult } from '../terminal/output.js';

type TenantOptions = ConnectionOptions & { tenant?: string };

const list = clientCommand('list')
  .description('list the webhooks whose events could not be delivered')
  .option('--tenant <tenant>', "only this tenant's")
  .option('--limit <count>', 'the most to list', parsedBy(count), 20)
  .action(async ({ url, json, tenant, limit }: TenantOptions & { limit: number }) => {
    const query = { tenant, limit: Math.min(limit, 500) };
    printList(
      await (await connect({ url })).list<UndeliveredWebhook>('/webhooks/undelivered', query, limit),
      ({ taskId: task, agent, owner, givenUpAt, problem }) => ({
        task,
        agent,
        owner,
        'given up': givenUpAt.replace(/\.\d+/, ''),
        problem,
      }),
      { json, empty: 'No webhook has undelivered events.' },
    );
  });

const resend = clientCommand('resend')
  .description("send a task's undelivered events again")
  .argument('[task]', "the task's id")
  .option('--all', 'those of every task')
  .option('--tenant <tenant>', "only this tenant's")
  .action(async (taskId: string | undefined, options: TenantOptions & { all?: true }) => {
    if (!taskId === !options.all) throw new Failure('Give either a task id or --all.', EXIT.usage);
    const result = await (await connect(options)).post<Resent>('/webhooks/resend', { taskId, tenant: options.tenant });
    printResult(result, `${result.webhooks} webhook(s) will be sent their events again.`, options);
  });

export const webhooks = new CommandGroup('webhooks', [list, resend])
  .description('see and resend webhook events that could not be delivered')
  .addHelpText('after', examples('webhooks', 'webhooks resend --all'));
