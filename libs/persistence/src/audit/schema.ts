import { AuditLogEntity } from './audit-log.entity.js';
import { CreateAuditLogs1798848000001 } from './create-audit-logs.migration.js';
import { IndexAuditFilters1798934400920 } from './index-audit-filters.migration.js';

export const entities = [AuditLogEntity];
export const migrations = [CreateAuditLogs1798848000001, IndexAuditFilters1798934400920];
