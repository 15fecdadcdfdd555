import type { Erasure } from '#api';
import { connect } from '../client/connect.js';
import { EXIT, Failure } from '../failure.js';
import { clientCommand, type ConnectionOptions, examples } from '../options.js';
import { printResult } from '../terminal/output.js';

interface EraseOptions extends ConnectionOptions {
  tenant?: string;
  issuer?: string;
  yes?: boolean;
}

export const erase = clientCommand('erase')
  .summary("erase one user's content")
  .description(
    "Cancels and deletes a user's tasks in every app, and their rows in agents' tables. The audit log, which holds no content, stays valid.",
  )
  .argument('<subject>', "the `sub` of the user's tokens")
  .option('--tenant <tenant>', "the user's tenant (default: your own)")
  .option('--issuer <issuer>', 'needed only if several issuers have a user of that name')
  .option('--yes', 'confirm: it cannot be undone')
  .addHelpText('after', examples('erase ada --tenant acme --yes'))
  .action(async (subject: string, options: EraseOptions) => {
    const { tenant, issuer, yes } = options;
    if (!yes)
      throw new Failure(`This deletes all tasks and records of ${subject} for good. Add --yes to do it.`, EXIT.usage);
    const api = await connect(options);
    const result = await api.post<Erasure>('/erasures', { subject, tenant, issuer });
    printResult(result, `Erased ${result.erased} task(s) and ${result.rows} other record(s) of ${subject}.`, options);
  });
