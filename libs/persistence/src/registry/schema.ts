import { AddExamples1798934400850 } from './add-examples.migration.js';
import { AgentEntity, InstanceEntity } from './agent.entity.js';
import { CreateRegistry1798848000030 } from './create-registry.migration.js';

export const entities = [AgentEntity, InstanceEntity];
export const migrations = [CreateRegistry1798848000030, AddExamples1798934400850];
