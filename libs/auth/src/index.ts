export { type Caller, hasScope } from './caller.js';
