import { Command } from 'commander';
import { withDatabase } from '../client/database.js';
import { examples } from '../options.js';
import { print } from '../terminal/output.js';

export const migrate = new Command('migrate')
  .summary("bring the database's schema up to date")
  .description("Brings the schema at DATABASE_URL, or else the local network's, up to date. Apps do so too on start.")
  .addHelpText('after', examples('migrate'))
  .action(async () => {
    // Opening a database is what migrates it.
    const count = await withDatabase(async (database) => database.migrated);
    print(`The schema is up to date. Migrations run now: ${count}.`);
  });
