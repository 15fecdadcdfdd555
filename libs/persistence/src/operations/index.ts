export { type Backlog, BacklogRepository } from './backlog.repository.js';
export { type FoundTask, type TaskSearch, TaskSearchRepository } from './task-search.repository.js';
