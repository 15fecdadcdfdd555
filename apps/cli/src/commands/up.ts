import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Command } from 'commander';
import { type Environment, list, port, readEnvironment } from '#config';
import {
  EmbeddedPostgres,
  Home,
  LocalNetwork,
  localUrl,
  type NetworkAddresses,
  ORCHESTRATOR,
  withDefaults,
} from '#local';
import { importApp } from '../built-app.js';
import { type Layout, layOut, PORT_SPAN, requireFreePorts } from '../layout.js';
import { localSettings } from '../local-settings.js';
import { examples, parsedBy } from '../options.js';
import { print, remark, table } from '../terminal/output.js';

/** Work that outlasts the drain is in the database, and resumes on the next start. */
const DRAIN_TIMEOUT = '3s';
const CLOSE_TIMEOUT_MS = 6000;

export const up = new Command('up')
  .summary('start a local network')
  .description(
    'Starts PostgreSQL (unless DATABASE_URL is set), the orchestrator and the agents on 127.0.0.1. ' +
      'Ctrl-C stops them all. The data is kept in ROOKERY_HOME, by default .rookery.',
  )
  .option('--port <port>', `the first of ${PORT_SPAN} ports (default: PORT, or 8000)`, parsedBy(port))
  .option(
    '--apps <names>',
    'the agents to start, separated by commas (default: all but those for tests)',
    parsedBy(list),
  )
  .addHelpText('after', examples('up', 'up --port 9000 --apps echo,sine'))
  .action(async (options: { port?: number; apps?: string[] }) => {
    const env = readEnvironment();
    const { PORT } = localSettings(env);
    const layout = layOut(options.port ?? PORT, options.apps);
    const stop = new AbortController();
    // Not `once`: npm passes Ctrl-C on, so it arrives twice, and the second must not cut the shutdown short.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort());
    await runUntil(stop.signal, layout, env);
    // An app that overran its time to close may still hold sockets.
    process.exit();
  });

async function runUntil(signal: AbortSignal, layout: Layout, env: Environment): Promise<void> {
  const stopped = once(signal, 'abort');
  const home = Home.here(env);
  const external = env.DATABASE_URL?.trim();
  const cleanUps = [await home.occupy()];
  try {
    await requireFreePorts(layout, { withPostgres: !external });
    const startPostgres = async () => {
      const postgres = await EmbeddedPostgres.open({
        folder: join(home.folder, 'postgres'),
        port: layout.postgresPort,
      });
      cleanUps.push(() => postgres.close());
      return postgres.url;
    };
    const databaseUrl = external || (await startPostgres());
    const placements = await Promise.all(
      layout.apps.map(async ({ name, port }) => ({ app: await importApp(name), port, env: ownSettings(name, port) })),
    );
    const shared = withDefaults(env, { DATABASE_URL: databaseUrl, LOG_LEVEL: 'warn', DATABASE_POOL_SIZE: '16' });
    const network = await LocalNetwork.open(await home.secrets(), shared);
    cleanUps.push(() => Promise.race([network.close(), setTimeout(CLOSE_TIMEOUT_MS)]));
    await Promise.race([network.start(placements, signal), stopped]);
    if (signal.aborted) return;

    const apps = Object.fromEntries(layout.apps.map(({ name, port }) => [name, { url: localUrl(port) }]));
    const addresses = { url: localUrl(layout.port), databaseUrl, apps };
    await home.announce(addresses);
    cleanUps.push(() => home.withdraw());
    print(welcome(addresses, home));
    await stopped;
    remark('Stopping.');
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp().catch(console.error);
  }
}

/** An address in `.env` describes one app, so it cannot apply to all of them. */
function ownSettings(name: string, port: number): Environment {
  const own = { HOST: undefined, PORT: String(port), INTERNAL_URL: undefined, DRAIN_TIMEOUT };
  return name === ORCHESTRATOR ? own : { ...own, PUBLIC_URL: undefined };
}

function welcome({ url, apps }: NetworkAddresses, home: Home): string {
  const agents = Object.keys(apps).filter((name) => name !== ORCHESTRATOR);
  const first = 'sine' in apps ? 'ask "What is the sine of 0.5?"' : 'agents';
  const facts = table([
    ['API', `${url}/docs`],
    ['Agents', agents.join(', ') || 'none yet'],
    ['Data', home.folder],
    ['A token', 'npx rookery token'],
    ['Try', `npx rookery ${first}`],
  ]);
  return `\nRookery is up at ${url}\n\n${facts.replace(/^/gm, '  ')}\n\nCtrl-C stops it.`;
}
