export { EnrolmentRepository } from './enrolment.repository.js';
export { type Certificate, ClientEntity, EnrolmentEntity, SigningKeyEntity } from './entities.js';
export { TrustRepository, type TrustRows } from './trust.repository.js';
