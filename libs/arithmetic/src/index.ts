export { evaluate } from './evaluate.js';
export { contains, type Expression, isRatio, literal, operandsOf, print, type Ratio, rewrite } from './expression.js';
export { Parser } from './parser.js';
export { ambiguous, impossible, MathProblem, needsBrackets } from './problem.js';
export { type Token, tokenize } from './tokens.js';
