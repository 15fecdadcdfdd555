export { WorkflowEntity } from './workflow.entity.js';
export { WorkflowRepository } from './workflow.repository.js';
