import { readEnvironment } from '#config';
import { Home, openDatabase, withDefaults } from '#local';
import type { Database } from '#persistence';

/** Runs `work` on the database at `DATABASE_URL`, or else on the local network's. */
export async function withDatabase<Result>(
  work: (database: Database) => Promise<Result>,
  env = readEnvironment(),
): Promise<Result> {
  const local = await Home.find(env).network();
  const database = await openDatabase(withDefaults(env, { DATABASE_URL: local?.databaseUrl }));
  try {
    return await work(database);
  } finally {
    await database.close();
  }
}
