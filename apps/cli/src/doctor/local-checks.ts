import { statSync } from 'node:fs';
import { providerProblems } from '#auth';
import { serverUrls, type Settings, SettingsError } from '#config';
import type { Home } from '#local';
import { migrations, poolConfig } from '#persistence';
import { failed, ok, type Verdict, warning } from './finding.js';

export function checkSettings(settings: Settings): Verdict {
  const problems = providerProblems(settings);
  if (problems.length > 0) throw new SettingsError(...problems);
  return ok('valid');
}

/** Only reads: opening the database as an app does would migrate it. */
export async function checkDatabase(settings: Settings): Promise<Verdict> {
  const config = poolConfig(settings);
  const client = await new config.Client(config).connect();
  try {
    const valueOf = async (sql: string) =>
      (await client.query<{ value: string }>(`SELECT (${sql}) AS value`)).rows[0]?.value;
    for (const setting of ['fsync', 'synchronous_commit']) {
      if ((await valueOf(`current_setting('${setting}')`)) === 'off') {
        return failed(`${setting} is off, so a crash can lose acknowledged tasks. Turn it on.`);
      }
    }
    const hasSchema = await valueOf(`to_regclass('rookery.migrations')`);
    const pending =
      migrations.length - Number(hasSchema ? await valueOf('SELECT count(*) FROM rookery.migrations') : 0);
    if (pending > 0) return warning(`Pending migrations: ${pending}. Run \`rookery migrate\`.`);
    const hasStandby = serverUrls(settings.DATABASE_URL).length > 1;
    if (hasStandby && !(await valueOf(`current_setting('synchronous_standby_names')`)))
      return warning(
        'No standby is synchronous, so a failover can lose acknowledged tasks. Set synchronous_standby_names.',
      );
    return ok(`PostgreSQL ${await valueOf(`current_setting('server_version')`)}, durable and migrated`);
  } finally {
    await client.end();
  }
}

export async function checkKeys({ AUTH_ROOT_KEY, AUTH_APP_KEY }: Settings, home: Home): Promise<Verdict> {
  if (AUTH_ROOT_KEY ?? AUTH_APP_KEY) return ok('from the environment');
  await home.secrets();
  const isExposed = (statSync(home.secretsFile).mode & 0o077) !== 0;
  return isExposed ? warning(`Others can read ${home.secretsFile}. Give it mode 600.`) : ok(home.secretsFile);
}
