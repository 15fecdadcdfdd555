import { Injectable } from '@nestjs/common';
import { type EntityManager, IsNull, Raw } from 'typeorm';
import { Database } from '../database/database.js';
import { SigningKeyEntity } from './entities.js';

@Injectable()
export class SigningKeyRepository {
  constructor(private readonly database: Database) {}

  signing(transaction = this.database.dataSource.manager): Promise<SigningKeyEntity | null> {
    return transaction.findOneBy(SigningKeyEntity, { expiresAt: IsNull() });
  }

  /** Those still trusted, newest first. */
  list(): Promise<SigningKeyEntity[]> {
    const where = { expiresAt: Raw((column) => `(${column} IS NULL OR ${column} > now())`) };
    return this.database.dataSource.manager.find(SigningKeyEntity, { where, order: { createdAt: 'DESC' } });
  }

  /** Changes to the keys take turns, until the transaction ends. */
  async lock(transaction: EntityManager): Promise<void> {
    await transaction.query(`SET LOCAL idle_in_transaction_session_timeout = '5s'`);
    await transaction.query(`SELECT pg_advisory_xact_lock(hashtext('rookery.signing_keys'))`);
  }

  /** Makes this the key that signs. The one before it stays trusted for `overlapMs`. */
  async replace(key: SigningKeyEntity, overlapMs: number, transaction: EntityManager): Promise<void> {
    await transaction.query('DELETE FROM rookery.signing_keys WHERE expires_at <= now()');
    await transaction.query(
      `UPDATE rookery.signing_keys SET expires_at = now() + $1 * interval '1 ms' WHERE expires_at IS NULL`,
      [overlapMs],
    );
    await transaction.insert(SigningKeyEntity, key);
  }

  async remove(id: string, transaction: EntityManager): Promise<boolean> {
    return (await transaction.delete(SigningKeyEntity, { id })).affected === 1;
  }
}
