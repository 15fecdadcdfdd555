export { Counter, describeOutcome, MAX_ROUNDS, Outcome, Proposal, Terms } from './proposal.js';
export { readResponse } from './read-response.js';
export { askForTerms, readTerms } from './read-terms.js';
