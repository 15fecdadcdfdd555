export { AuditLog } from './audit-log.js';
export { AuditRetention } from './audit-retention.js';
export { AuditSealer } from './audit-sealer.js';
export { ChainVerifier, type Verification } from './chain-verifier.js';
