import { Injectable } from '@nestjs/common';
import { type EntityManager, IsNull } from 'typeorm';
import { Database } from '../database/database.js';
import { type Certificate, EnrolmentEntity } from './entities.js';

@Injectable()
export class EnrolmentRepository {
  constructor(private readonly database: Database) {}

  list(): Promise<EnrolmentEntity[]> {
    return this.database.dataSource.manager.find(EnrolmentEntity, { order: { name: 'ASC' } });
  }

  async put(name: string, certificate: Certificate, transaction: EntityManager): Promise<EnrolmentEntity> {
    const row = { name, ...certificate, declared: false, updatedAt: new Date(), revokedAt: null };
    await transaction.upsert(EnrolmentEntity, row, ['name']);
    return row;
  }

  /** Whether anything changed. A row from the API stays, and so does a revocation until all of its keys are new. */
  async declare(name: string, { statement, signature }: Certificate, transaction: EntityManager): Promise<boolean> {
    const changed = await transaction.query<unknown[]>(
      `INSERT INTO rookery.enrolments AS e (name, statement, signature, declared) VALUES ($1, $2, $3, true)
       ON CONFLICT (name) DO UPDATE SET statement = $2, signature = $3, declared = true, updated_at = now(), revoked_at = NULL
       WHERE e.declared AND e.statement <> $2 AND (
         e.revoked_at IS NULL OR
         NOT e.statement::jsonb -> 'keys' ?| ARRAY(SELECT jsonb_array_elements_text($2::jsonb -> 'keys')))
       RETURNING name`,
      [name, statement, signature],
    );
    return changed.length > 0;
  }

  /** False if the app has no live enrolment. */
  async revoke(name: string, transaction: EntityManager): Promise<boolean> {
    const live = { name, revokedAt: IsNull() };
    return (await transaction.update(EnrolmentEntity, live, { revokedAt: () => 'now()' })).affected === 1;
  }

  async resign({ name, statement }: EnrolmentEntity, signature: string): Promise<void> {
    await this.database.dataSource.manager.update(EnrolmentEntity, { name, statement }, { signature });
  }
}
