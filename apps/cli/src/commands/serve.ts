import { Command } from 'commander';
import { port, readEnvironment } from '#config';
import { importApp, requireKnown } from '../built-app.js';
import { examples, parsedBy } from '../options.js';

export const serve = new Command('serve')
  .summary('run one app')
  .description('Runs one app. Settings that it lacks come from the local network, to which this adds a replica.')
  .argument('<app>', 'orchestrator, or an agent such as echo')
  .option('--port <port>', 'HTTP listens here, gRPC on the next port and metrics on the one after', parsedBy(port))
  .addHelpText('after', examples('serve echo', 'serve orchestrator --port 9000'))
  .action(async (name: string, options: { port?: number }) => {
    requireKnown([name]);
    const env = readEnvironment();
    await (await importApp(name)).serve({ ...env, PORT: options.port?.toString() ?? env.PORT });
  });
