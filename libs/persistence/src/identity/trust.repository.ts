import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import type { Certificate } from './entities.js';

export interface TrustRows {
  signingKeys: Certificate[];
  enrolments: Certificate[];
  revokedClients: string[];
}

@Injectable()
export class TrustRepository {
  constructor(private readonly database: Database) {}

  /** One statement, so one moment's state; ordered, so that the same state always reads the same. */
  async read(): Promise<TrustRows> {
    const certificate = `json_build_object('statement', statement, 'signature', signature)`;
    const [rows] = await this.database.query<TrustRows>(
      `SELECT
         ARRAY(SELECT ${certificate} FROM rookery.signing_keys
               WHERE expires_at IS NULL OR expires_at > now() ORDER BY id) AS "signingKeys",
         ARRAY(SELECT ${certificate} FROM rookery.enrolments WHERE revoked_at IS NULL ORDER BY name) AS enrolments,
         ARRAY(SELECT id FROM rookery.clients WHERE revoked_at IS NOT NULL ORDER BY id) AS "revokedClients"`,
    );
    return rows as TrustRows;
  }
}
