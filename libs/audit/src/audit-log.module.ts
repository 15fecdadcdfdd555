import { Global, Module } from '@nestjs/common';
import { AuditRepository, SealRepository } from '#persistence';
import { AuditLog } from './audit-log.js';
import { AuditRetention } from './audit-retention.js';
import { AuditSealer } from './audit-sealer.js';
import { ChainVerifier } from './chain-verifier.js';

const shared = [AuditLog, AuditRepository, ChainVerifier];

/** Needs `Settings`, `Database` and `SealKeys` from a global module. */
@Global()
@Module({ providers: [...shared, AuditRetention, AuditSealer, SealRepository], exports: shared })
export class AuditLogModule {}
