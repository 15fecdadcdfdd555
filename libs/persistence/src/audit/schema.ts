import { AuditLogEntity } from './audit-log.entity.js';
import { CreateAuditLogs1798848000001 } from './create-audit-logs.migration.js';

export const entities = [AuditLogEntity];
export const migrations = [CreateAuditLogs1798848000001];
