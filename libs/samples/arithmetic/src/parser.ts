import { contains, type Expression, isRatio, literal, type Operator, type Ratio, RATIOS } from './expression.js';
import { ambiguous, impossible, needsBrackets, unread } from './problem.js';
import type { Token } from './tokens.js';

type Kind = Token['kind'];

const FUNCTIONS: Kind[] = ['sin', 'cos', 'tan', 'sqrt', 'cbrt', 'factorial'];
const OPERANDS: Kind[] = ['number', 'pi', 'e', 'ans', '(', '-', '+', 'multiple', 'reciprocal', ...FUNCTIONS];

export const join = (kind: Operator, left: Expression, right: Expression): Expression => ({ kind, left, right });

/** Recursive descent over tokens, from the loosest binding to the tightest. */
export class Parser {
  /** For a ratio that names no angle of its own, as in "the sine of 1 and its cosine". */
  private lastAngle?: Expression;

  constructor(
    private readonly tokens: Token[],
    public position = 0,
  ) {}

  sees(...kinds: Kind[]): boolean {
    return this.seesAt(0, ...kinds);
  }

  seesAt(offset: number, ...kinds: Kind[]): boolean {
    return kinds.some((kind) => kind === this.tokens[this.position + offset]?.kind);
  }

  take<Taken extends Kind>(...kinds: Taken[]): Taken | undefined {
    const taken = kinds.find((kind) => this.sees(kind));
    if (taken) this.position++;
    return taken;
  }

  get done(): boolean {
    return this.position >= this.tokens.length;
  }

  get atOperand(): boolean {
    return this.sees(...OPERANDS);
  }

  /** With `first`, continues from an operand that is already known. */
  expression(first?: Expression): Expression {
    let left = this.term(first);
    for (let operator; (operator = this.take('+', '-'));) {
      const right = this.term();
      if (right.kind === '%' && left.kind !== '%') {
        throw ambiguous(
          'A percentage of what? Write it out, such as 200 + 10% of 200.',
          '是谁的百分之几？请写完整，例如 200 + 200 * 10%。',
        );
      }
      left = join(operator, left, right);
    }
    return left;
  }

  /** A ratio's angle, in brackets or bare: `π/2`, `-30°`, `2 * π / 3`. */
  private angle(): Expression {
    if (this.sees('(') && !this.atBracketedFraction) {
      const angle = this.primary();
      const unit = this.take('degrees', 'radians');
      return unit ? { kind: unit, of: angle } : angle;
    }
    let angle = this.signed();
    while (!contains(angle, 'degrees', 'radians')) {
      if (this.sees('*', '/', '+', '-') && this.ratioFollows) break;
      const scales = this.seesAt(1, 'pi') || contains(angle, 'pi') || this.seesAt(2, '^');
      if (this.take('/')) angle = join('/', angle, this.divisor());
      else if (this.sees('pi') || (scales && this.take('*')) || (this.seesAt(1, 'pi') && this.take('of')))
        angle = join('*', angle, this.signed());
      else if (this.sees('*', '+', '-') || this.seesAt(-1, 'squared', 'cubed')) throw needsBrackets();
      else break;
    }
    return angle;
  }

  /** "Half pi" and `(1/2)π`, whose brackets hold only the first factor. */
  private get atBracketedFraction(): boolean {
    return this.seesAt(4, ')') && this.seesAt(5, 'pi', 'of');
  }

  /** Whether the operand after the next operator is a ratio, perhaps with a coefficient. */
  private get ratioFollows(): boolean {
    const offset = this.seesAt(1, 'number') ? 2 + Number(this.seesAt(2, '*')) : 1;
    return this.seesAt(offset, 'sin', 'cos', 'tan');
  }

  private term(first?: Expression): Expression {
    let left = first ? this.power(first) : this.signed();
    for (;;) {
      if (this.sees('除')) {
        throw ambiguous('Which is divided by which?', '“除”和“除以”的顺序相反，请用“除以”或 / 再说一次。');
      }
      const operator = this.take('*', '/', 'mod');
      if (operator) left = join(operator, left, operator === '*' ? this.signed() : this.divisor());
      else if (this.atImpliedFactor) left = join('*', left, this.signed());
      else if (this.atPortion) left = join('*', left, this.portion());
      else return left;
    }
  }

  /** 80的15%, 10的一半 and 12的三倍. */
  private get atPortion(): boolean {
    return this.sees('的') && (this.seesAt(2, '%', '分之', '倍') || this.seesAt(1, '('));
  }

  private portion(): Expression {
    this.take('的');
    const factor = this.signed();
    this.take('倍');
    return factor;
  }

  private get atImpliedFactor(): boolean {
    return this.sees('pi', '(', ...FUNCTIONS) && !this.tokens[this.position]?.apart;
  }

  private divisor(): Expression {
    // In "2/3 squared" and 9/4的平方根, the words may be about the whole fraction.
    if (this.atSlash(-1) && this.sees('number') && this.seesAt(1, 'squared', 'cubed', '的')) throw needsBrackets();
    const divisor = this.signed();
    // People disagree on 6/2(1+2), 1/2π and 100除以10的两倍.
    if (this.atImpliedFactor || this.atPortion) throw needsBrackets();
    return divisor;
  }

  private atSlash(offset: number): boolean {
    return this.tokens[this.position + offset]?.source === '/';
  }

  signed(): Expression {
    const sign = this.take('-', '+');
    if (!sign) return this.power(this.primary());
    // In words, "minus three squared" is as often 9 as -9.
    if (sign === '-' && (this.seesAt(1, 'squared', 'cubed') || this.seesAt(3, '次方'))) throw needsBrackets();
    return sign === '-' ? { kind: 'negative', of: this.signed() } : this.signed();
  }

  private power(operand: Expression): Expression {
    const base = this.suffixed(operand);
    return this.take('^') ? join('^', base, this.signed()) : base;
  }

  private suffixed(of: Expression): Expression {
    if (this.sees('!') && this.seesAt(1, '!')) throw needsBrackets();
    const suffix = this.take('!', '%', 'radians');
    if (suffix === '%' && this.sees('of')) return this.withWhole({ kind: suffix, of });
    if (suffix) return this.suffixed({ kind: suffix, of });
    if (this.take('degrees')) return { kind: 'degrees', of: this.withMinutes(of) };
    if (this.take('squared')) return this.suffixed(join('^', of, literal(2)));
    if (this.take('cubed')) return this.suffixed(join('^', of, literal(3)));
    if (this.take('分之')) return join('/', this.signed(), of);
    if (this.take('th-root')) {
      this.take('of');
      return join('^', this.signed(), join('/', literal(1), of));
    }
    if (!this.sees('的')) return of;

    if (this.seesAt(1, 'sqrt', 'cbrt')) {
      this.position++;
      return this.suffixed({ kind: this.take('sqrt', 'cbrt')!, of });
    }
    if (!this.seesAt(this.seesAt(1, '-') ? 3 : 2, '次方', 'th-root')) return of;
    this.position++;
    const exponent: Expression = this.take('-') ? { kind: 'negative', of: this.primary() } : this.primary();
    return this.suffixed(
      join('^', of, this.take('次方', 'th-root') === '次方' ? exponent : join('/', literal(1), exponent)),
    );
  }

  private withMinutes(degrees: Expression): Expression {
    let total = degrees;
    for (const [unit, perDegree] of [
      ['minutes', 60],
      ['seconds', 3600],
    ] as const) {
      if (!this.sees('number') || !this.seesAt(1, unit)) continue;
      total = join('+', total, join('/', this.primary(), literal(perDegree)));
      this.position++;
    }
    return total;
  }

  private primary(): Expression {
    const token = this.tokens[this.position++];
    if (isRatio(token?.kind)) return this.ratio(token.kind);
    switch (token?.kind) {
      case 'number':
        return numberOf(token);
      case 'pi':
      case 'e':
      case 'ans':
        return { kind: token.kind };
      case 'sqrt':
      case 'cbrt':
      case 'factorial':
        return { kind: token.kind === 'factorial' ? '!' : token.kind, of: this.argument() };
      case 'multiple':
        return join('*', this.primary(), this.signed());
      case 'reciprocal':
        return join('/', literal(1), this.argument({ suffixed: true }));
      case '(': {
        const inner = this.expression();
        if (!this.take(')')) throw unread();
        return this.withWhole(inner);
      }
      default:
        throw unread();
    }
  }

  /** "15% of 80" and "half of 10" are one operand, wherever they stand. */
  private withWhole(part: Expression): Expression {
    return this.seesAt(1, ...OPERANDS) && this.take('of') ? join('*', part, this.signed()) : part;
  }

  private argument({ suffixed = false } = {}): Expression {
    const worded = this.take('of');
    const bracketed = this.sees('(');
    const argument = suffixed || this.sees('-') ? this.signed() : this.primary();
    // √3/2 is half of a root, but "the square root of 1/4" seldom is.
    if (!bracketed && (this.sees('%', '分之') || (worded && this.atSlash(0)))) throw needsBrackets();
    return argument;
  }

  private ratio(kind: Ratio): Expression {
    if (this.sees('^') && this.seesAt(1, '-', '(')) {
      throw impossible('I do not compute inverse functions.', '我不会计算反三角函数。');
    }
    const exponent = this.take('squared') ? literal(2) : this.take('^') && this.primary();
    const introduced = this.take('of');
    // In 30度的正弦加余弦减1, the 1 may be an angle or a term.
    if (!introduced && this.lastAngle && this.sees('-') && this.seesAt(1, 'number')) throw needsBrackets();
    const bare =
      !this.atOperand ||
      (!introduced && this.sees('+') && Boolean(this.lastAngle)) ||
      (this.sees('+', '-') && this.seesAt(1, 'sin', 'cos', 'tan'));
    const angle = bare ? this.sharedAngle() : this.angle();
    this.lastAngle = angle;
    return exponent ? join('^', { kind, of: angle }, exponent) : { kind, of: angle };
  }

  /** In "the sine and cosine of 1", the angle comes later. */
  private sharedAngle(): Expression {
    const ahead = new Parser(this.tokens, this.position);
    while (ahead.take('and', '+', '-', '*', '/', 'squared', 'sin', 'cos', 'tan'));
    const named = ahead.seesAt(-1, 'sin', 'cos', 'tan', 'squared') && (ahead.take('of') || ahead.atOperand);
    const angle = named ? ahead.angle() : this.lastAngle;
    // Sharing an angle that holds ratios would double the expression at each level.
    if (!angle || contains(angle, ...RATIOS)) throw unread();
    return angle;
  }
}

function numberOf({ written, readings: [first, second] }: { written: string; readings: string[] }): Expression {
  if (first === undefined) {
    throw ambiguous(
      `Which number is "${written}"? Please write it like 1234.5.`,
      `“${written}”是哪个数？请写成 1234.5 这样的形式。`,
    );
  }
  if (second === undefined) return literal(first);
  throw ambiguous(
    `Does "${written}" mean ${first}, ${second} or two numbers?`,
    `“${written}”是指 ${first}、${second}，还是两个数？`,
  );
}
