import { Injectable, NotFoundException, type OnModuleInit } from '@nestjs/common';
import { z } from 'zod';
import type { EnrolledApp } from '#api';
import { AuditLog } from '#audit';
import {
  applyEnrolments,
  type Caller,
  certify,
  type Enrolment,
  enrolmentSchema,
  isCertified,
  Keyring,
  TrustStore,
} from '#auth';
import { Settings, SettingsError } from '#config';
import { Database, type EnrolmentEntity, EnrolmentRepository } from '#persistence';
import { RootKey } from './root-key.js';

@Injectable()
export class EnrolmentsService implements OnModuleInit {
  constructor(
    private readonly enrolments: EnrolmentRepository,
    private readonly root: RootKey,
    private readonly keyring: Keyring,
    private readonly trust: TrustStore,
    private readonly audit: AuditLog,
    private readonly database: Database,
    private readonly settings: Settings,
  ) {}

  async onModuleInit(): Promise<void> {
    await applyEnrolments(this.database, this.root.signer, readDeclared(this.settings.AUTH_ENROLMENTS));
    // After a rotation of the root key, what the old one signed must outlast it.
    for (const row of await this.certified()) {
      if (isCertified([this.root.signer.public], 'enrolment', row)) continue;
      await this.enrolments.resign(row, this.root.signer.sign('enrolment', row.statement));
    }
    await this.trust.announceChange();
  }

  async list(): Promise<EnrolledApp[]> {
    return (await this.certified()).map((row) => this.describe(row));
  }

  async enrol(caller: Caller, enrolment: Enrolment): Promise<EnrolledApp> {
    const row = await this.trust.change(async (transaction) => {
      const row = await this.enrolments.put(
        enrolment.name,
        certify(this.root.signer, 'enrolment', enrolment),
        transaction,
      );
      await this.audit.record({ action: 'app.enrolled', caller, detail: enrolment }, transaction);
      return row;
    });
    return this.describe(row);
  }

  async revoke(caller: Caller, name: string): Promise<void> {
    await this.trust.change(async (transaction) => {
      if (!(await this.enrolments.revoke(name, transaction))) throw new NotFoundException(`No app ${name} is enrolled`);
      await this.audit.record({ action: 'app.revoked', caller, detail: { name } }, transaction);
    });
  }

  private async certified(): Promise<EnrolmentEntity[]> {
    return (await this.enrolments.list()).filter((row) => isCertified(this.keyring.anchors, 'enrolment', row));
  }

  private describe({ statement, declared, updatedAt, revokedAt }: EnrolmentEntity): EnrolledApp {
    return {
      ...(JSON.parse(statement) as Enrolment),
      declared,
      updatedAt: updatedAt.toISOString(),
      revokedAt: revokedAt?.toISOString() ?? null,
      trustedKeys: this.keyring.anchors.map(String),
    };
  }
}

function readDeclared(setting = '[]'): Enrolment[] {
  try {
    return z.array(enrolmentSchema).parse(JSON.parse(setting));
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
    const problem = issue ? `${z.core.toDotPath(issue.path)}: ${issue.message}` : 'expected JSON';
    throw new SettingsError(`AUTH_ENROLMENTS: ${problem}`);
  }
}
