import { Injectable } from '@nestjs/common';
import { type EntityManager, IsNull, MoreThan } from 'typeorm';
import { Database } from '../database/database.js';
import { ClientEntity } from './entities.js';

@Injectable()
export class ClientRepository {
  constructor(private readonly database: Database) {}

  find(id: string): Promise<ClientEntity | null> {
    return this.database.dataSource.manager.findOneBy(ClientEntity, { id });
  }

  list({ tenant, cursor = '' }: { tenant?: string; cursor?: string }, take: number): Promise<ClientEntity[]> {
    const where = { id: MoreThan(cursor), ...(tenant !== undefined && { tenant }) };
    return this.database.dataSource.manager.find(ClientEntity, { where, order: { id: 'ASC' }, take });
  }

  /** False if there is one with that id. */
  async insert(client: ClientEntity, transaction: EntityManager): Promise<boolean> {
    const insert = transaction.createQueryBuilder().insert().into(ClientEntity).values(client);
    return ((await insert.orIgnore().returning('id').execute()).raw as unknown[]).length > 0;
  }

  /** False if it was revoked already. */
  async revoke(id: string, transaction: EntityManager): Promise<boolean> {
    const live = { id, revokedAt: IsNull() };
    return (await transaction.update(ClientEntity, live, { revokedAt: () => 'now()' })).affected === 1;
  }

  async rehash(id: string, secretHash: string): Promise<void> {
    await this.database.dataSource.manager.update(ClientEntity, { id }, { secretHash });
  }
}
