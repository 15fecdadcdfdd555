export { answerFrom, Question, SourcedAnswer } from './answer.js';
export * from './citations.js';
export { DocumentFolder, type Found, type SearchOptions, shippedFolder } from './document-folder.js';
export { Passage } from './passage.js';
export { questionsIn } from './questions.js';
