import { CreateIdentity1798848000010 } from './create-identity.migration.js';
import { ClientEntity, EnrolmentEntity, SigningKeyEntity } from './entities.js';

export const entities = [ClientEntity, EnrolmentEntity, SigningKeyEntity];
export const migrations = [CreateIdentity1798848000010];
