import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { grantOf } from '#local';
import { importDeployedApps } from '../built-app.js';
import { EXIT, Failure } from '../failure.js';
import { examples } from '../options.js';
import { print } from '../terminal/output.js';

export const secrets = new Command('secrets')
  .summary('generate the secrets of a deployment')
  .description(
    "Generates what Kubernetes and Compose need: keys, enrolments, passwords, the first operator's client and " +
      "Grafana's login. Run again, it keeps what is there and adds new apps.",
  )
  .argument('[folder]', 'where they go; git ignores it', 'k8s/secrets')
  .option(
    '--database-url <url>',
    'an external PostgreSQL, in place of the one that is deployed with the apps; the file in its sslrootcert is deployed too',
  )
  .addHelpText(
    'after',
    examples('secrets', 'secrets k8s/overlays/production/secrets --database-url "$PRODUCTION_DATABASE_URL"'),
  )
  .action(async (folder: string, options: { databaseUrl?: string }) => {
    if (!existsSync(dirname(folder))) {
      throw new Failure(`There is no ${dirname(folder)} here. Run \`rookery deploy init\` first.`, EXIT.usage);
    }
    const { databaseUrl, SecretsFolder } = await import('../deployment/secrets-folder.js');
    // Commander would repeat a value that it refuses, and this one holds a password.
    const database = databaseUrl.optional().safeParse(options.databaseUrl?.trim());
    if (!database.success) throw new Failure(`--database-url: ${database.error.issues[0]?.message}`, EXIT.usage);

    const apps = await importDeployedApps();
    const changed = new SecretsFolder(folder).complete(apps.map(grantOf), database.data);

    print(changed.length > 0 ? `Wrote:\n  ${changed.join('\n  ')}\n` : `${folder} is up to date.\n`);
    print(`The first operator's client is in ${join(folder, 'operator.env')}, and Grafana's login in grafana.env.`);
    print('Back this folder up: a backup of the database cannot be used without it.');
  });
