import { Command } from 'commander';
import { port, readEnvironment } from '#config';
import { bundle } from '#local';
import { importApp, requireKnown } from '../built-app.js';
import { EXIT, Failure } from '../failure.js';
import { examples, parsedBy } from '../options.js';

export const serve = new Command('serve')
  .summary('run one app')
  .description('Runs one app. Settings that it lacks come from the local network, to which this adds a replica.')
  .argument('<app>', 'orchestrator, or an app of this project; outside a project, an agent that comes with Rookery')
  .option('--port <port>', 'HTTP listens here, gRPC on the next port and metrics on the one after', parsedBy(port))
  .addHelpText('after', examples(`serve ${bundle.examples.agent}`, 'serve orchestrator --port 9000'))
  .action(async (name: string, options: { port?: number }) => {
    requireKnown([name]);
    const env = readEnvironment();
    const [app, { DatabaseUnavailable }] = await Promise.all([importApp(name), import('#persistence')]);
    await app.serve({ ...env, PORT: options.port?.toString() ?? env.PORT }).catch((error: unknown) => {
      throw error instanceof DatabaseUnavailable ? new Failure(error.message, EXIT.unreachable) : error;
    });
  });
