export { AuditLog } from './audit-log.js';
export { AuditLogModule } from './audit-log.module.js';

export { SealKeys } from './seal-keys.js';
export { ChainVerifier } from './chain-verifier.js';
