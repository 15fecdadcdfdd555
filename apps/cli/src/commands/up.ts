import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Command } from 'commander';
import { issueToken } from '#auth/secrets';
import { type Environment, list, port, readEnvironment } from '#config';
import {
  bundle,
  EmbeddedPostgres,
  Home,
  LocalNetwork,
  type NetworkAddresses,
  ORCHESTRATOR,
  withDefaults,
} from '#local';
import { importApp } from '../built-app.js';
import { EXIT, Failure } from '../failure.js';
import { layOut, type Layout, PORT_SPAN, requireFreePorts } from '../layout.js';
import { localSettings } from '../local-settings.js';
import { examples, parsedBy } from '../options.js';
import { print, remark, table } from '../terminal/output.js';

/** An address in `.env` describes one app, so it cannot apply to all. Work that outlasts the drain resumes later. */
const OVERRIDES = { HOST: '', PORT: '', INTERNAL_URL: '', ORCHESTRATOR_URL: '', DRAIN_TIMEOUT: '3s' };
const OWN_KEYS = ['AUTH_ROOT_KEY', 'AUTH_APP_KEY', 'AUTH_TRUSTED_KEYS', 'AUTH_DATA_KEY'] as const;
const CLOSE_TIMEOUT_MS = 6000;
const AGENTS_PER_ROW = 3;
const SIGN_IN_LINK_MS = 12 * 3_600_000;

export const up = new Command('up')
  .summary('start a local network')
  .description(
    'Starts PostgreSQL (unless DATABASE_URL is set), the orchestrator and the agents on 127.0.0.1. ' +
      "In a project, the agents are the project's own. " +
      'Ctrl-C stops them all. The data is kept in ROOKERY_HOME, by default .rookery.',
  )
  .option('--port <port>', `the first of ${PORT_SPAN} ports (default: PORT, or 8000)`, parsedBy(port))
  .option(
    '--apps <names>',
    'the agents to start, separated by commas (default: all but those for tests)',
    parsedBy(list),
  )
  .addHelpText('after', examples('up', 'up --port 9000 --apps NAME,NAME'))
  .action(async (options: { port?: number; apps?: string[] }) => {
    const env = readEnvironment();
    const settings = localSettings(env);
    const foreignKey = OWN_KEYS.find((name) => settings[name]);
    if (foreignKey) throw new Failure(`A local network generates its own keys. Unset ${foreignKey}.`, EXIT.usage);
    const layout = layOut(options.port ?? settings.PORT, options.apps);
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
  const cleanUps = [await home.occupy()];
  try {
    await requireFreePorts(layout, { withPostgres: !env.DATABASE_URL?.trim() });
    let databaseUrl = env.DATABASE_URL?.trim();
    if (!databaseUrl) {
      const postgres = await EmbeddedPostgres.open({
        folder: join(home.folder, 'postgres'),
        port: layout.postgresPort,
        // So that `psql` finds the tables unqualified. New tables still go to `public`.
        settings: { search_path: 'public, rookery' },
      });
      cleanUps.push(() => postgres.close());
      postgres.keepRunning(remark);
      databaseUrl = postgres.url;
    }
    const placements = await Promise.all(
      layout.apps.map(async ({ name, port }) => ({
        app: await importApp(name),
        port,
        env: { PUBLIC_URL: name === ORCHESTRATOR ? env.PUBLIC_URL : '' },
      })),
    );
    const shared = withDefaults(
      { ...env, ...OVERRIDES },
      { DATABASE_URL: databaseUrl, LOG_LEVEL: 'warn', DATABASE_POOL_SIZE: '16' },
    );
    const network = await LocalNetwork.open(await home.secrets(), shared);
    cleanUps.push(() => Promise.race([network.close(), setTimeout(CLOSE_TIMEOUT_MS)]));
    await Promise.race([network.start(placements, signal), stopped]);
    if (signal.aborted) return;

    const apps = Object.fromEntries(Object.entries(network.apps).map(([name, { url }]) => [name, { url }]));
    const addresses = { url: apps[ORCHESTRATOR]!.url, databaseUrl, apps };
    await home.announce(addresses);
    cleanUps.push(() => home.withdraw());
    print(welcome(addresses, home, await issueToken(await home.secrets(), { ttl: SIGN_IN_LINK_MS })));
    await stopped;
    remark('Stopping.');
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp().catch(console.error);
  }
}

function welcome({ url, apps }: NetworkAddresses, home: Home, token: string): string {
  const agents = Object.entries(apps)
    .filter(([name]) => name !== ORCHESTRATOR)
    .map(([name, app]) => `${name} :${new URL(app.url).port}`);
  const agentRows = Array.from({ length: Math.ceil(agents.length / AGENTS_PER_ROW) || 1 }, (_, row) => [
    row === 0 ? 'Agents' : '',
    agents.slice(row * AGENTS_PER_ROW, (row + 1) * AGENTS_PER_ROW).join(', ') || 'none yet',
  ]);
  const { request, answeredBy } = bundle.examples;
  const first = answeredBy && answeredBy in apps ? `ask "${request}"` : 'agents';
  const facts = table([
    // In the fragment, the token reaches no server's log, and the console removes it from the address at once.
    ['Console', `${url}/console/#token=${token}`],
    ['API', `${url}/docs`],
    ['MCP', `${url}/mcp`],
    ...agentRows,
    ['Data', home.folder],
    ['A token', 'npx rookery token'],
    ['Try', `npx rookery ${first}`],
  ]);
  return `\nRookery is up at ${url}\n\n${facts.replace(/^/gm, '  ')}\n\nCtrl-C stops it.`;
}
