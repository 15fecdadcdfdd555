export { AuditLogEntity } from './audit-log.entity.js';
export { type AuditFilter, AuditRepository } from './audit.repository.js';
export { type ChainStart, MARK_BYTES, type Seal, type SealHead, SealRepository } from './seal.repository.js';
