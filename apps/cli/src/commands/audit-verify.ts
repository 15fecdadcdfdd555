import type { Verification } from '#api';
import { chainHead } from '#auth/secrets';
import { type Environment, list, readEnvironment } from '#config';
import { Home } from '#local';
import { connect, remoteUrl } from '../client/connect.js';
import { withDatabase } from '../client/database.js';
import { Failure } from '../failure.js';
import { clientCommand, type ConnectionOptions, parsedBy } from '../options.js';
import { printResult } from '../terminal/output.js';

export const verify = clientCommand('verify')
  .summary('check that no sealed row was edited, removed or inserted')
  .description(
    'Checks the chain, and exits with 1 if it is broken. Without --url it reads the database itself: ' +
      "the local network's, or DATABASE_URL with AUTH_DATA_KEY.",
  )
  .option(
    '--head <head...>',
    'heads from the logs or from an earlier run, to show that the end was not cut off',
    (text: string, earlier?: string[]) => [...(earlier ?? []), parsedBy(chainHead)(text)],
  )
  .action(async (options: ConnectionOptions & { head?: string[] }) => {
    const env = readEnvironment();
    const result = remoteUrl(options, env)
      ? await (await connect(options, env)).post<Verification>('/audit/verify', { heads: options.head })
      : await verifyDirectly(env, options.head);
    printResult(result, summaryOf(result), options);
    if (!result.intact) throw new Failure('The audit log was tampered with.');
  });

async function verifyDirectly(env: Environment, heads?: string[]): Promise<Verification> {
  const given = list.parse(env.AUTH_DATA_KEY ?? '');
  const dataKeys = given.length > 0 ? given : [(await Home.find(env).secrets()).dataKey];
  const [{ ChainVerifier }, { sealKeysOf }, { SealRepository }] = await Promise.all([
    import('#audit'),
    import('#auth'),
    import('#persistence'),
  ]);
  const keys = sealKeysOf({ dataKeys });
  return withDatabase((database) => new ChainVerifier(new SealRepository(database), keys).verify(heads), env);
}

function summaryOf({ intact, findings, rows, seals, unsealed, prunedUpTo, head }: Verification): string {
  if (!intact) return findings.map(({ message }) => message).join('\n');
  const lines = [
    `The audit log is intact: ${rows} rows under ${seals} seals.`,
    prunedUpTo && `The rows up to ${prunedUpTo} were pruned by RETAIN_AUDIT.`,
    unsealed > 0 && `${unsealed} newer rows are not sealed yet.`,
    head && `Head: ${head}`,
  ];
  return lines.filter(Boolean).join('\n');
}
