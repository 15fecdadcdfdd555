export { type PushClaim, PushRepository } from './push.repository.js';
