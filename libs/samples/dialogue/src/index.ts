export { anyOf } from './any-of.js';
export { type Clauses, clausesAbout } from './clauses.js';
export { COURTESY } from './courtesy.js';
export { refuseIfLong } from './length.js';
export { SUBJECTS } from './subjects.js';
export { splitRequest, topicOf } from './writing-requests.js';
