import { evaluate, type Expression, isRatio, literal, rewrite } from '#samples/arithmetic';
import { angleOf, ratioOf } from './angle.js';

/** Of an expression with ratios in it. Null if a term is undefined, as tan 90° is. */
export function valueOf(expression: Expression): number | null {
  const arithmetic = withValues(expression);
  return arithmetic && withoutNoise(evaluate(arithmetic).toNumber(), arithmetic);
}

/** The expression with each ratio replaced by its value. */
export function withValues(expression: Expression): Expression | null {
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

/** Ratios are doubles, so the `result` of `arithmetic` on them has 15 digits: sin² + cos² is 1, and that less 1 is 0. */
export function withoutNoise(result: number, arithmetic: Expression): number {
  const isSum = arithmetic.kind === '+' || arithmetic.kind === '-';
  const term = isSum ? Math.min(evaluate(arithmetic.right).abs().toNumber(), 1) : 0;
  return Math.abs(result) < term * 1e-15 ? 0 : Number(result.toPrecision(15));
}
