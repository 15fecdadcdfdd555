export { ClientRepository } from './client.repository.js';
export { EnrolmentRepository } from './enrolment.repository.js';
export { type Certificate, ClientEntity, EnrolmentEntity, SigningKeyEntity } from './entities.js';
export { type ErasedUser, eraseWithUser, ErasureRepository } from './erasure.repository.js';
export { SigningKeyRepository } from './signing-key.repository.js';
export { TombstoneRepository } from './tombstone.repository.js';
export { TrustRepository, type TrustRows } from './trust.repository.js';
