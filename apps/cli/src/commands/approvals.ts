import type { Approval, DecidedApproval } from '#api';
import { path } from '#rest-client';
import { listing } from '../client/actions.js';
import { connect } from '../client/connect.js';
import { CommandGroup } from '../command-group.js';
import { clientCommand, type ConnectionOptions, examples } from '../options.js';
import { printResult } from '../terminal/output.js';

const list = clientCommand('list')
  .description('list those that you may decide')
  .action(
    listing<Approval>('/approvals', ({ id, requester, expiresAt: expires, text, data }) => ({
      id,
      requester,
      expires,
      text,
      data: JSON.stringify(data),
    })),
  );

const decide = (name: 'approve' | 'deny') =>
  clientCommand(name)
    .description(`${name} a request`)
    .argument('<id>', "the approval's id")
    .option('--comment <text>', 'for the skill that asked')
    .action(async (id: string, options: ConnectionOptions & { comment?: string }) => {
      const decision = { approve: name === 'approve', comment: options.comment };
      const decided = await (await connect(options)).post<DecidedApproval>(path`/approvals/${id}`, decision);
      printResult(decided, `You ${decided.outcome}: ${decided.text}`, options);
    });

export const approvals = new CommandGroup('approvals', [list, decide('approve'), decide('deny')])
  .summary("list and decide other people's requests")
  .addHelpText('after', examples('approvals', 'approvals approve ID', 'approvals deny ID --comment "No receipt"'));
