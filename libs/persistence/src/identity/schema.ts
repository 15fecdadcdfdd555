import { CreateIdentity1798848000010 } from './create-identity.migration.js';
import { CreateTombstones1798934400100 } from './create-tombstones.migration.js';
import { ClientEntity, EnrolmentEntity, SigningKeyEntity } from './entities.js';

export const entities = [ClientEntity, EnrolmentEntity, SigningKeyEntity];
export const migrations = [CreateIdentity1798848000010, CreateTombstones1798934400100];
