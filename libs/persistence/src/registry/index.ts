export { AgentEntity, InstanceEntity, SHARED } from './agent.entity.js';
export type { AgentKey, NewInstance, RegisteredAgent, RegistryEdit } from './registry-edit.js';
export { RegistryRepository, type RegistrySnapshot } from './registry.repository.js';
