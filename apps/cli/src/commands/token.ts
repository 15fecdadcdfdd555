import { Command } from 'commander';
import { issueToken, type TokenRequest } from '#auth/secrets';
import { duration, type Environment, httpUrl, list, readEnvironment } from '#config';
import { Home } from '#local';
import { requestToken } from '../client/client-credentials.js';
import { remoteUrl } from '../client/connect.js';
import { EXIT, Failure } from '../failure.js';
import { examples, parsedBy } from '../options.js';
import { print } from '../terminal/output.js';

export const token = new Command('token')
  .summary('print an access token')
  .description("Prints a token and nothing else. With no --sub it is the local user's, who has every scope.")
  .option('--sub <name>', 'the user')
  .option('--scope <scopes>', 'the scopes, separated by spaces (default with --sub: "a2a")')
  .option('--tenant <tenant>', "the user's tenant")
  .option('--ttl <duration>', 'how long it is valid (default: 1h)', parsedBy(duration))
  .option('--url <url>', 'get it from a deployed network, as ROOKERY_CLIENT_ID', parsedBy(httpUrl))
  .addHelpText('after', examples('token', 'token --sub ada --scope "a2a orders:write" --tenant acme --ttl 15m'))
  .action(async (options: TokenRequest & { scope?: string; url?: string }) => {
    const { sub, scope, tenant, ttl } = options;
    const env = readEnvironment();
    const url = remoteUrl(options, env);
    // An unset shell variable must not turn into the user who may do everything.
    if (sub?.trim() === '') throw new Failure('--sub is empty. Name the user, or leave the option out.', EXIT.usage);
    if (url && (sub ?? tenant ?? ttl) !== undefined) {
      throw new Failure(`${url} sets a token's user, tenant and lifetime itself. Only --scope applies.`, EXIT.usage);
    }
    print(await (url ? requestToken(url, env, scope) : sign({ sub, scope, tenant, ttl }, env)));
  });

/** An app that serves alone has a root key and no home. While that key rotates, the first is the current one. */
async function sign(request: TokenRequest, env: Environment): Promise<string> {
  const [rootKey] = list.parse(env.AUTH_ROOT_KEY ?? '');
  const secrets = rootKey ? { rootKey } : await Home.find(env).secrets();
  return issueToken(secrets, request).catch((error: unknown) => {
    throw error instanceof RangeError ? new Failure(error.message, EXIT.usage) : error;
  });
}
