export { agent } from './agent.js';
export { models } from './models.js';
export { network } from './network.js';
export { runtime } from './runtime.js';
export { tasks } from './tasks.js';
