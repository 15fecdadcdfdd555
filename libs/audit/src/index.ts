export { AuditLog } from './audit-log.js';
export { AuditLogModule } from './audit-log.module.js';
export { AuditSealer } from './audit-sealer.js';
export { SealKeys } from './seal-keys.js';
export { ChainVerifier, type Verification } from './chain-verifier.js';
