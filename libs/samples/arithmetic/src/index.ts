export * from './calculation-skill.js';
export { readCalculation } from './calculation.js';
export { equation, evaluate } from './evaluate.js';
export * from './expression.js';
export { Parser } from './parser.js';
export { ambiguous, impossible, MathProblem, needsBrackets, unread } from './problem.js';
export { tokenize } from './tokens.js';
export { Places, placesIn, rounded } from './rounding.js';
