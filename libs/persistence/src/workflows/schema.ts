import { CreateWorkflows1798848000040 } from './create-workflows.migration.js';
import { WorkflowEntity } from './workflow.entity.js';

export const entities = [WorkflowEntity];
export const migrations = [CreateWorkflows1798848000040];
