import { startTestPostgres } from '../libs/testing/src/test-database.js';

/** One server for the whole run, on which each spec creates its own database. */
export default async function setup(): Promise<(() => Promise<void>) | undefined> {
  if (process.env.TEST_DATABASE_URL) return undefined;
  const postgres = await startTestPostgres();
  process.env.TEST_DATABASE_URL = postgres.url;
  return postgres.drop;
}
