export { type PushClaim, PushRepository } from './push.repository.js';
export { UndeliveredRepository } from './undelivered.repository.js';
