import { z } from 'zod';
import {
  contains,
  evaluate,
  type Expression,
  impossible,
  needsBrackets,
  type Ratio,
  rewrite,
} from '#samples/arithmetic';

export const Angle = z.object({
  number: z.number().describe('The size of the angle'),
  unit: z.enum(['radians', 'degrees']).optional().describe('Radians, unless it says degrees'),
});
export type Angle = z.infer<typeof Angle>;

/** Rounding a larger angle to a double would show in its ratio. */
const MAX_ROUNDED = 1e5;

/** The angle that an expression such as `π/6`, `90°/2` or `π + 30°` stands for. */
export function angleOf(expression: Expression): Angle {
  const inRadians = contains(expression, 'pi', 'radians');
  const inDegrees = contains(expression, 'degrees');
  const withoutUnits = (node: Expression): Expression | undefined => {
    // In "π/6 degrees" the unit may belong to the 6 or to the whole.
    if (inRadians && node.kind === '/' && contains(node.right, 'degrees')) throw needsBrackets();
    if (node.kind !== 'degrees' && node.kind !== 'radians') return undefined;
    const size = rewrite(node.of, withoutUnits);
    return node.kind === 'degrees' && inRadians ? { kind: '*', left: size, right: DEGREE } : size;
  };
  const size = evaluate(rewrite(expression, withoutUnits));
  const number = size.toNumber();
  if (Math.abs(number) > MAX_ROUNDED && !(size.isInteger() && Number.isSafeInteger(number))) {
    throw impossible('That angle is too large for an accurate result.', '这个角太大，算不出准确的结果。');
  }
  if (inRadians) return { number, unit: 'radians' };
  return inDegrees ? { number, unit: 'degrees' } : { number };
}

const DEGREE: Expression = { kind: '/', left: { kind: 'pi' }, right: { kind: 'number', value: '180' } };

/** Null where the ratio is undefined. Exact at multiples of 15°: sin π is 0, not 1.2e-16. */
export function ratioOf(ratio: Ratio, { number, unit }: Angle): number | null {
  const radians = unit === 'degrees' ? ((number % 360) * Math.PI) / 180 : number;
  const twelfths = twelfthsOfPi(radians);
  if (twelfths === undefined) return Math[ratio](radians);
  if (ratio === 'tan' && Math.abs(twelfths % 12) === 6) return null;
  const value = Math[ratio](((twelfths % 24) * Math.PI) / 12);
  const nearestHalf = Math.round(value * 2) / 2 + 0;
  return Math.abs(value - nearestHalf) < 1e-12 ? nearestHalf : value;
}

/** How many times π/12 the angle is, if a double cannot tell it from a whole number of them. */
export function twelfthsOfPi(radians: number): number | undefined {
  const twelfths = (radians * 12) / Math.PI;
  const nearest = Math.round(twelfths);
  const whole = Math.abs(twelfths - nearest) <= 2 * Number.EPSILON * Math.abs(nearest);
  return whole && Math.abs(nearest) < 1e6 ? nearest : undefined;
}
