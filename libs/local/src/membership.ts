import type { NetworkSecrets } from '#auth/secrets';
import { type Environment, loadSettings } from '#config';
import type { Database } from '#persistence';
import { Home } from './home.js';
import { LocalError } from './local-error.js';
import { freePorts, PORTS_PER_APP } from './ports.js';

export interface AppOutline {
  readonly name: string;
  readonly agents: readonly { readonly name: string; readonly calls?: readonly string[] }[];
}

// The CLI's client commands load this library too, and start several times faster without Nest and TypeORM.
export async function openDatabase(env: Environment): Promise<Database> {
  const { Database } = await import('#persistence');
  return Database.open(loadSettings(env)).catch((error: unknown) => {
    const { message, cause = error } = error as Error;
    const reason = (cause as Error).message || (cause as NodeJS.ErrnoException).code || message;
    throw new LocalError(`Cannot open the database at DATABASE_URL: ${reason}`, { cause });
  });
}

/** What an app needs of an enrolment, as its agents declare it. */
export function grantOf({ name, agents }: AppOutline): { name: string; agents: string[]; calls: string[] } {
  const calls = [...new Set(agents.flatMap((agent) => agent.calls ?? []))];
  return { name, agents: agents.map((agent) => agent.name), calls };
}

/** Grants the app what its agents declare, and gives the settings with which it proves who it is. */
export async function admit(app: AppOutline, database: Database, secrets: NetworkSecrets): Promise<Environment> {
  const { enrolApp, environmentFor } = await import('#auth');
  await enrolApp(database, secrets, grantOf(app));
  return environmentFor(secrets, app.name);
}

/**
 * Fills what `env` lacks from the running local network. Without one, gives `env` unchanged. Ports that it picks are
 * reserved until `listening` is aborted.
 */
export async function joinLocalNetwork(
  app: AppOutline,
  env: Environment,
  listening?: AbortSignal,
): Promise<Environment> {
  const home = Home.find(env);
  const network = await home.network();
  if (!network) return env;

  const joined = withDefaults(env, {
    DATABASE_URL: network.databaseUrl,
    ORCHESTRATOR_URL: network.url,
    PORT: env.PORT?.trim() || String((await freePorts(PORTS_PER_APP, listening))[0]),
  });
  const database = await openDatabase(joined);
  try {
    return withDefaults(joined, await admit(app, database, await home.secrets()));
  } finally {
    await database.close();
  }
}

/** As everywhere in the settings, a blank value counts as unset. */
export function withDefaults(env: Environment, defaults: Environment): Environment {
  return { ...defaults, ...Object.fromEntries(Object.entries(env).filter(([, value]) => value?.trim())) };
}
