export { BacklogRepository } from './backlog.repository.js';
export { type FoundTask, type TaskSearch, TaskSearchRepository } from './task-search.repository.js';
export { ConversationRepository } from './conversation.repository.js';
export { type ChangedRun, type IndexedRun, RunIndexRepository } from './run-index.repository.js';
