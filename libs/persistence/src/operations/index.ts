export { type FoundTask, type TaskSearch, TaskSearchRepository } from './task-search.repository.js';
