export {
  answerCalculation,
  type Calculation,
  CalculationResult,
  resultOf,
  takesCalculation,
} from './calculation-skill.js';
export { readCalculation } from './calculation.js';
export { equation, evaluate } from './evaluate.js';
export {
  contains,
  type Expression,
  isRatio,
  literal,
  operandsOf,
  print,
  type Ratio,
  RATIOS,
  rewrite,
} from './expression.js';
export { Parser } from './parser.js';
export { ambiguous, impossible, MathProblem, needsBrackets, unread } from './problem.js';
export { tokenize } from './tokens.js';
