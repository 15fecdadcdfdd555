export { Counter, describeOutcome, MAX_ROUNDS, Outcome, Proposal, Terms } from './proposal.js';
export { askForTerms, readResponse, readTerms } from './read-terms.js';
