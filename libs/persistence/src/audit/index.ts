export { AuditLogEntity } from './audit-log.entity.js';
export { AuditRepository } from './audit.repository.js';
