import {
  ambiguous,
  clausesOf,
  contains,
  evaluate,
  type Expression,
  isContinuation,
  isRatio,
  literal,
  MathProblem,
  operandsOf,
  Parser,
  type Ratio,
  RATIOS,
  readCalculation,
  refersBack,
  rewrite,
  type Token,
  tokenize,
} from '#arithmetic';
import { type Angle, angleOf, ratioOf } from './angle.js';
import { mayStartEarlier } from './read-angle.js';

/**
 * The calculation that `ratio` is only a part of, as in "twice the sine of 30°". Undefined if it stands alone.
 * @throws MathProblem if there is one that cannot be read, since the ratio alone would pass for its answer.
 */
export function calculationAround(text: string, ratio: Ratio): Expression | undefined {
  const { tokens } = tokenize(text);
  try {
    const own = readCalculation(text, { among: true }).filter((each) => contains(each, ratio));
    const whole = own.find((each) => !('of' in each && isRatio(each.kind)) || contains(each.of, ...RATIOS));
    if (!whole) return undefined;
    const doubtful = contains(whole, 'ans') || tokens.some((_, index) => mayStartEarlier(tokens, index));
    if (own.length === 1 && !doubtful) return whole;
  } catch (error) {
    if (!(error instanceof MathProblem)) throw error;
    if (!refersBack(text) && !isWorkedOn(tokens, ratio)) return undefined;
  }
  throw ambiguous(
    `That asks for more than I can read. Please write it as one expression, such as 2 * ${ratio}(30°) + 1.`,
    `这个请求我没有完全读懂，请写成一个完整的算式，例如 2 * ${ratio}(30°) + 1。`,
  );
}

/** Whether the ratio's clause holds more than the ratio and idle words, or a later one opens with an operation. */
function isWorkedOn(tokens: Token[], ratio: Ratio): boolean {
  const clauses = clausesOf(tokens);
  const place = clauses.findIndex((clause) => clause.some(({ kind }) => kind === ratio));
  const clause = clauses[place];
  if (!clause) return false;
  const start = clause.findIndex(({ kind }) => kind === ratio);
  const after = new Parser(clause, start);
  try {
    after.angleOfRatio();
  } catch (error) {
    if (!(error instanceof MathProblem)) throw error;
    // What is wrong with the angle is the better thing to ask about.
    after.position = clause.length;
  }
  const before = new Parser(clause, start);
  // The rest belongs to the angle in "sine of 50 gradians" and 30度的余角的正弦.
  if (after.sees('unsupported') || (before.seesAt(-1, '的') && !clause[start]?.moved)) return false;
  return (
    (before.seesAt(-1, 'of') && before.seesAt(-2, 'word') && !clause[start - 1]?.apart) ||
    (after.sees('的') && after.seesAt(1, 'word') && after.seesAt(-1, ')')) ||
    [...clause.slice(0, start).filter((_, index) => !isLabel(clause, index)), ...clause.slice(after.position)].some(
      ({ kind }) => !IDLE.includes(kind),
    ) ||
    clauses.slice(place + 1).some(isContinuation)
  );
}

/** The 4 of "for question 4 I need…". */
const isLabel = (clause: Token[], index: number): boolean =>
  clause[index]?.kind === 'number' && clause[index + 1]?.apart === true;

const IDLE: Token['kind'][] = ['word', 'and', 'or', 'then', 'stop', 'of', 'to', 'from', 'by', '的', '!', 'inverse'];

export function firstAngleIn(expression: Expression, ratio: Ratio): Angle {
  if (expression.kind === ratio && 'of' in expression) return angleOf(withValues(expression.of) ?? literal(0));
  return firstAngleIn(
    operandsOf(expression).find((operand) => contains(operand, ratio))!,
    ratio,
  );
}

/** Null if a term is undefined, as tan 90° is. */
export function valueOf(expression: Expression): number | null {
  const arithmetic = withValues(expression);
  // The terms are doubles, so later digits are noise.
  return arithmetic && Number(evaluate(arithmetic).toNumber().toPrecision(15));
}

function withValues(expression: Expression): Expression | null {
  let defined = true;
  const arithmetic = rewrite(expression, (node) => {
    if (!isRatio(node.kind) || !('of' in node)) return undefined;
    const angle = withValues(node.of);
    const value = angle && ratioOf(node.kind, angleOf(angle));
    if (value === null) defined = false;
    return value === null ? node : literal(value);
  });
  return defined ? arithmetic : null;
}
