import { Decimal } from 'decimal.js';
import { type Expression, type Operator, print } from './expression.js';
import { impossible } from './problem.js';

/** Enough digits to hold exactly every whole number that a JSON number can approach. */
const Exact = Decimal.clone({ precision: 340, maxE: 307, modulo: Decimal.ROUND_FLOOR });
/** Fractional powers go through logarithms, which are slow at that precision. */
const Rough = Decimal.clone({ precision: 40, maxE: 307 });
const PI = Exact.acos(-1);
const MAX_FACTORIAL = 170;

const tooLarge = () => impossible('That number is too large: my limit is 10^308.', '数值太大，超出了 10^308 的上限。');
const tooSmall = () =>
  impossible('That number is too small: my limit is 10^-307.', '数值太小，超出了 10^-307 的下限。');
const notReal = () => impossible('That has no value among the real numbers.', '这个算式在实数范围内没有结果。');

/** In decimal arithmetic, so 0.1 + 0.2 is 0.3. Ratios and `ans` must have been replaced by their values. */
export function evaluate(node: Expression): Decimal {
  const value = valueOf(node);
  if (value.isNaN()) throw notReal();
  if (!value.isFinite()) throw tooLarge();
  if (!value.isZero() && value.e < -307) throw tooSmall();
  return value;
}

function valueOf(node: Expression): Decimal {
  if ('left' in node) return combine(node.kind, evaluate(node.left), evaluate(node.right));
  switch (node.kind) {
    case 'number':
      return new Exact(node.value);
    case 'pi':
      return PI;
    case 'e':
      return new Exact(Rough.exp(1));
    case 'negative':
      return evaluate(node.of).neg();
    case 'sqrt':
    case 'cbrt':
      return evaluate(node.of)[node.kind]();
    case '%':
      return evaluate(node.of).div(100);
    case '!':
      return factorial(evaluate(node.of));
    default:
      throw impossible(
        'Angles and trigonometry are not arithmetic: math-workflow does those.',
        '角度和三角函数不属于算术运算，请交给 math-workflow。',
      );
  }
}

function combine(operator: Operator, left: Decimal, right: Decimal): Decimal {
  if (operator === '*') return left.times(right);
  if (operator === '+' || operator === '-') {
    const sum = left.plus(operator === '+' ? right : right.neg());
    // All that is left of sqrt(2)^2 - 2 is rounding.
    return sum.e < left.e - 330 ? new Exact(0) : sum;
  }
  if (operator === '^' ? left.isZero() && right.lt(0) : right.isZero()) {
    throw impossible('Division by zero is undefined.', '除数不能为零。');
  }
  if (operator === '^') return power(left, right);
  return operator === '/' ? left.div(right) : left.mod(right);
}

function power(base: Decimal, exponent: Decimal): Decimal {
  const value =
    exponent.isInteger() && exponent.abs().lt(1e4) ? base.pow(exponent) : new Exact(Rough.pow(base, exponent));
  if (value.isZero() && !base.isZero()) throw tooSmall();
  return value;
}

function factorial(count: Decimal): Decimal {
  if (!count.isInteger() || count.lt(0)) {
    throw impossible('A factorial needs a whole number that is not negative.', '只有非负整数才有阶乘。');
  }
  if (count.gt(MAX_FACTORIAL)) throw tooLarge();
  let product = 1n;
  for (let factor = BigInt(count.toFixed()); factor > 1n; factor--) product *= factor;
  return new Exact(product.toString());
}

/** Every digit of a result that has up to 60, and otherwise the first 12, marked as rounded. */
export function equation(expression: Expression, value: Decimal): string {
  const settled = value.toSignificantDigits(330);
  const exact = settled.precision(true) <= (settled.isInteger() ? 60 : 30) && settled.e > -30;
  return `${print(expression)} ${exact ? `= ${settled.toFixed()}` : `≈ ${value.toSignificantDigits(12).toString()}`}`;
}
