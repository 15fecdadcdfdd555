export { answerFrom, Question, SourcedAnswer } from './answer.js';
export {
  caveats,
  citationsIn,
  numbered,
  quote,
  sourceList,
  unsupported,
  withoutCitations,
  withoutSourceList,
} from './citations.js';
export { DocumentFolder, type Found, type SearchOptions, shippedFolder } from './document-folder.js';
export { Passage } from './passage.js';
export { questionsIn } from './questions.js';
