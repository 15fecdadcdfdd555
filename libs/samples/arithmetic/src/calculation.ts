import { ownTokens, SEPARATORS, unknownIn } from './clauses.js';
import { contains, type Expression, isRatio, literal, type Operator, rewrite } from './expression.js';
import { join, Parser } from './parser.js';
import { ambiguous, needsBrackets, unread } from './problem.js';
import { type Token, tokenize } from './tokens.js';
import type { Gathering } from './vocabulary.js';

const OPERATORS: Record<Gathering, Operator> = {
  add: '+',
  sum: '+',
  mean: '+',
  subtract: '-',
  difference: '-',
  product: '*',
  quotient: '/',
};
const GATHERINGS = Object.keys(OPERATORS) as Gathering[];

/**
 * The expressions that a text asks for. With `among`, it may also ask for other things, in clauses of their own.
 * Every other word must be in the vocabulary, since one that is not may be an operation.
 * @throws MathProblem
 */
export function readCalculation(text: string, { among = false } = {}): Expression[] {
  const sentence = tokenize(text);
  const { tokens, withUnit } = sentence;
  if (among && mayExclaim(text, tokens)) {
    throw ambiguous(
      'Is the last "!" a factorial? Please send it again with that in brackets, as in (3!), or without it.',
      '末尾的“!”是阶乘吗？是的话请加上括号，如 (3!)；不是的话请去掉后再说一次。',
    );
  }
  const own = among ? ownTokens(sentence) : tokens;
  const unknown = unknownIn(own, sentence.text);
  if (unknown) throw unread(unknown);
  const expressions = new Calculation(new Parser(own)).read();
  // In "the ticket was 50, add 3", the part that was set aside is what to add to.
  const dangling = own.length < tokens.length && expressions.some((each) => contains(each, 'ans'));
  if (expressions.length === 0 || dangling) throw unread();

  const withUnits = (node: Expression): Expression | undefined =>
    isRatio(node.kind) && 'of' in node ? { ...node, of: withUnit(rewrite(node.of, withUnits)) } : undefined;
  return expressions.map((expression) => rewrite(expression, withUnits));
}

/** "Add 5 and 3!" is a sentence that ends in its only "!". "What is 5!" has nothing else to ask for. */
function mayExclaim(text: string, tokens: Token[]): boolean {
  return (
    /^[^!！]*[!！]\s*$/.test(text) &&
    /\p{L}/u.test(text) &&
    tokens.at(-1)?.kind === '!' &&
    tokens.filter(({ kind }) => kind === 'number').length > 1
  );
}

/** Reads instructions in order. Each starts a new expression or works on those so far: "…, then add their squares". */
class Calculation {
  private results: Expression[] = [];

  constructor(private readonly parser: Parser) {}

  read(): Expression[] {
    while (!this.parser.done) {
      if (!this.parser.take(...SEPARATORS, '的', 'of')) this.instruction();
    }
    return this.results;
  }

  private instruction(): void {
    const { parser } = this;
    const gathering = parser.take(...GATHERINGS);
    if (gathering) return this.gather(gathering);
    if (parser.take('squares', 'squared')) return this.square();

    const operandAt = parser.seesAt(1, 'of') ? 2 : 1;
    const root = parser.seesAt(operandAt, 'number', '(', 'pi', 'e', 'ans', '-', 'sqrt', 'sin', 'cos', 'tan')
      ? undefined
      : parser.take('sqrt', 'cbrt');
    if (root && parser.take('of') && parser.sees(...GATHERINGS)) this.instruction();
    if (root) this.results.push({ kind: root, of: this.takeLast() });
    else if (this.continues) this.results.push(parser.expression(this.takeLast()));
    else if (this.results.length > 0 && !parser.seesAt(-1, ...SEPARATORS)) throw unread();
    else this.results.push(parser.expression());
  }

  /** Whether an operator here takes the last result as its left side. A minus may be a new number's sign instead. */
  private get continues(): boolean {
    const { parser } = this;
    if (!parser.sees('-')) return parser.sees('+', '*', '/', '^', 'mod', 'cubed', '!');
    return parser.seesAt(-1, 'then', ...GATHERINGS);
  }

  private square(): void {
    this.parser.take('of');
    if (this.atList) this.results.push(...this.list(this.lastOperand()).map(squareOf));
    else this.results = (this.results.length > 0 ? this.results : [this.takeLast()]).map(squareOf);
  }

  private gather(gathering: Gathering): void {
    const { parser } = this;
    const operator = OPERATORS[gathering];
    parser.take('of');
    const squares = parser.take('squares');
    parser.take('of');

    let operands: Expression[];
    if (parser.take('by')) operands = [this.takeLast(), this.lastOperand()];
    else if (this.atList) operands = this.operandsOf(gathering);
    else operands = this.results.splice(0);

    const ordered = operator === '-' || operator === '/';
    if (operands.length === 1 && operands[0]?.kind === operator && !squares) return void this.results.push(...operands);
    if (operands.length < 2 || (ordered && operands.length > 2)) throw unread();
    const total = (squares ? operands.map(squareOf) : operands).reduce((left, right) => join(operator, left, right));
    this.results.push(gathering === 'mean' ? join('/', total, literal(operands.length)) : total);
  }

  /** After 的和, a sign goes on with the sum: 3和5的和减2. After "add" or "of", it starts a list. */
  private get atList(): boolean {
    const { parser } = this;
    return (
      parser.atOperand &&
      (!parser.sees('+', '-') || this.results.length === 0 || parser.seesAt(-1, 'of', 'add', 'subtract'))
    );
  }

  /** "Add 5 to 3", "subtract 3 from 10", "divide 10 by 4", and "add 5" to what came before. */
  private operandsOf(gathering: Gathering): Expression[] {
    const { parser } = this;
    const operands = this.list();
    if ((gathering === 'product' || gathering === 'quotient') && parser.take('by'))
      return [...operands, this.lastOperand()];
    if (gathering !== 'add' && gathering !== 'subtract') return operands;
    const target = parser.take(gathering === 'add' ? 'to' : 'from');
    if (target && parser.atOperand) return [this.lastOperand(), ...operands];
    const complete = operands.length > 1 || operands[0]?.kind === OPERATORS[gathering];
    return complete && !target ? operands : [this.takeLast(), ...operands];
  }

  private list(first = this.parser.expression()): Expression[] {
    const { parser } = this;
    const operands = [first];
    const simple = !('left' in first);
    for (let start = parser.position; parser.take('and'); start = parser.position) {
      parser.take('and');
      if (!parser.atOperand || parser.sees('+')) {
        parser.position = start;
        break;
      }
      operands.push(simple ? this.lastOperand() : parser.expression());
    }
    return operands;
  }

  /** In "divide 10 by 2 plus 3", the 3 may or may not be part of the divisor. */
  private lastOperand(): Expression {
    const operand = this.parser.signed();
    if (this.parser.sees('+', '-', '*', '/')) throw needsBrackets();
    return operand;
  }

  private takeLast(): Expression {
    if (this.results.length > 1) throw unread();
    return this.results.pop() ?? { kind: 'ans' };
  }
}

const squareOf = (base: Expression) => join('^', base, literal(2));
