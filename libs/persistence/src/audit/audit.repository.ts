import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database } from '../database/database.js';
import { AuditLogEntity } from './audit-log.entity.js';

@Injectable()
export class AuditRepository {
  constructor(private readonly database: Database) {}

  async insert(row: Partial<AuditLogEntity>, transaction?: EntityManager): Promise<void> {
    await (transaction ?? this.database.dataSource.manager).insert(AuditLogEntity, row);
  }
}
