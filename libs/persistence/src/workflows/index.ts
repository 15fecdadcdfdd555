export { WorkflowEntity } from './workflow.entity.js';
export { type WorkflowEdit, WorkflowRepository } from './workflow.repository.js';
