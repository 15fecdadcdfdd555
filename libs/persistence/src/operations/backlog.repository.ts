import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';

/** Every replica counts at each scrape, and nothing limits how many tasks are parked. */
const MOST_COUNTED = 100_000;

export interface Backlog {
  agent: string;
  queued: number;
  queueWaitSeconds: number;
  waiting: number;
  parked: number;
  failedUndos: number;
  webhooks: number;
  undelivered: number;
}

/** Counts what is outstanding. Each count has a partial index, so finished tasks add nothing to its cost. */
@Injectable()
export class BacklogRepository {
  constructor(private readonly database: Database) {}

  of(agents: readonly string[]): Promise<Backlog[]> {
    return this.database.query(
      `SELECT a.agent, queue.*,
         (SELECT count(*)::integer FROM rookery.tasks
          WHERE agent = a.agent AND state IN ('input-required', 'auth-required')) AS waiting,
         (SELECT count(*)::integer FROM (
            SELECT FROM rookery.tasks WHERE agent = a.agent AND wake_at IS NOT NULL LIMIT ${MOST_COUNTED}) p) AS parked,
         (SELECT count(*)::integer FROM rookery.tasks WHERE agent = a.agent AND undo = 'failed') AS "failedUndos",
         (SELECT count(*)::integer FROM rookery.push_configs WHERE agent = a.agent AND cursor < head) AS webhooks,
         (SELECT count(*)::integer FROM rookery.push_configs WHERE agent = a.agent AND given_up_at IS NOT NULL) AS undelivered
       FROM unnest($1::text[]) a (agent), LATERAL (
         SELECT count(*)::integer AS queued,
           coalesce(extract(epoch FROM now() - min(lease_until)), 0)::float AS "queueWaitSeconds"
         FROM rookery.tasks WHERE agent = a.agent AND lease_until <= now() AND worker IS NULL
       ) queue`,
      [agents],
    );
  }
}
