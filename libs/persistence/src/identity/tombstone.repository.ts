import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database } from '../database/database.js';
import type { ErasedUser } from './erasure.repository.js';

const TRIGGER = 'rookery_refuse_erased_user';
const DIGEST = 'rookery.user_digest($1, $2, $3)';
const LIFETIME = '1 day';
/** Other users' writes queue behind a lock that erasure waits for. */
const LOCK_TIMEOUT = `SET LOCAL lock_timeout = '2s'`;
const REMOVE_TIMEOUT_MS = 2000;

/** While a user has a tombstone and no task, marked tables refuse their rows. */
@Injectable()
export class TombstoneRepository {
  constructor(private readonly database: Database) {}

  /**
   * Gives the trigger to each table that lacks it. Erasure does this, not `eraseWithUser`, because an agent's
   * migration may run before the platform's. Creating a trigger waits for the table's open writes.
   */
  async enforceOn(tables: string[]): Promise<void> {
    const lacking = await this.database.query<{ name: string }>(
      `SELECT name FROM unnest($1::text[]) name
       WHERE NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = name::regclass AND tgname = $2)`,
      [tables, TRIGGER],
    );
    for (const { name } of lacking) {
      await this.database.dataSource.transaction(async (transaction) => {
        await transaction.query(LOCK_TIMEOUT);
        // Another erasure may have come first, or a partition have got the trigger from its parent.
        await transaction.query(`LOCK TABLE ${name} IN SHARE ROW EXCLUSIVE MODE`);
        const sql = 'SELECT FROM pg_trigger WHERE tgrelid = $1::regclass AND tgname = $2';
        if ((await transaction.query<unknown[]>(sql, [name, TRIGGER])).length > 0) return;
        await transaction.query(
          `CREATE TRIGGER ${TRIGGER} AFTER INSERT OR UPDATE ON ${name}
           FOR EACH ROW EXECUTE FUNCTION rookery.refuse_erased_user()`,
        );
      });
    }
  }

  /** Waits for open writes of the user's rows, and holds back new ones until the transaction ends. */
  async place({ tenant, issuer, subject }: ErasedUser, transaction: EntityManager): Promise<void> {
    const user = [tenant, issuer, subject];
    await transaction.query(LOCK_TIMEOUT);
    await transaction.query(`SELECT pg_advisory_xact_lock(rookery.erasure_lock(${DIGEST}))`, user);
    await transaction.query(
      `INSERT INTO rookery.tombstones VALUES (${DIGEST}, now() + interval '${LIFETIME}')
       ON CONFLICT (user_digest) DO UPDATE SET expires_at = excluded.expires_at`,
      user,
    );
  }

  async remove({ tenant, issuer, subject }: ErasedUser): Promise<void> {
    const sql = `DELETE FROM rookery.tombstones WHERE user_digest = ${DIGEST}`;
    await this.database.query(sql, [tenant, issuer, subject], REMOVE_TIMEOUT_MS);
  }

  async removeExpired(): Promise<void> {
    await this.database.query('DELETE FROM rookery.tombstones WHERE expires_at <= now()');
  }
}
