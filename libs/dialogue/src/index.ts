export { type Clauses, clausesAbout } from './clauses.js';
export { readYesOrNo } from './yes-or-no.js';
