import { z } from 'zod';
import {
  ambiguous,
  contains,
  type Expression,
  impossible,
  literal,
  MathProblem,
  operandsOf,
  Parser,
  Places,
  placesIn,
  print,
  type Ratio,
  RATIOS,
  readCalculation,
  tokenize,
} from '#samples/arithmetic';
import { Angle, angleOf } from './angle.js';
import { withValues } from './value.js';

export const RatioRequest = Angle.extend({
  within: z.string().nullish().describe('A calculation that the ratio is a part of. The result is then its value'),
  places: Places,
});
export type RatioRequest = z.infer<typeof RatioRequest>;

/**
 * What the text asks of `ratio`. The whole text is read, by the calculator's grammar, so the ratio alone never passes
 * for the answer to "twice the sine of 30°" or to an operation that is unknown. Undefined if it is not about `ratio`.
 * @throws MathProblem
 */
export function readRequest(said: string, ratio: Ratio): RatioRequest | undefined {
  // Nobody means a factorial by the end of "Give me the sine of 3!".
  const text = said.replace(/[!！]$/, '');
  const { tokens } = tokenize(text);
  if (tokens.some(({ kind }) => kind === 'unsupported' || kind === 'inverse')) {
    throw impossible(
      'I compute only the sine, cosine and tangent of an angle in degrees or radians.',
      '我只能计算以度或弧度表示的角的正弦、余弦和正切。',
    );
  }
  const all = expressionsIn(text, ratio);
  const [own, other] = new Map(all.filter((each) => contains(each, ratio)).map((each) => [print(each), each])).values();
  if (!own) return undefined;
  if (other || all.some(isBareAngle)) {
    throw ambiguous('I see more than one angle. Which one do you mean?', '这里有不止一个角，请问要算哪一个？');
  }
  if (contains(own, 'ans')) {
    throw ambiguous('Please give the whole calculation.', '请给出完整的算式。');
  }
  const angle = { ...firstAngleIn(own, ratio), places: placesIn(text) };
  return own.kind === ratio && 'of' in own && !contains(own.of, ...RATIOS) ? angle : { ...angle, within: print(own) };
}

function expressionsIn(text: string, ratio: Ratio): Expression[] {
  const loose = looseAngles(text, ratio);
  try {
    const expressions = readCalculation(text, { among: true });
    return expressions.some((each) => contains(each, ...RATIOS)) ? expressions : loose;
  } catch (error) {
    if (error instanceof MathProblem && error.kind === 'unread' && loose.length > 0) return loose;
    throw error;
  }
}

/** The ratio of each angle that stands on its own, as in "and for 0.3?" or "the angle is 30°; what is its sine?". */
function looseAngles(text: string, ratio: Ratio): Expression[] {
  const { tokens, withUnit } = tokenize(text);
  const named = tokens.findIndex(({ kind }) => kind === ratio);
  // An operand beside the name is its angle or its factor, and not on its own.
  if (named >= 0 && new Parser(tokens, named + 1).atOperand) return [];
  const parser = new Parser(tokens.toSpliced(named, Number(named >= 0)));
  const angles: Expression[] = [];
  try {
    while (!parser.done) {
      if (!parser.take('and', 'or', 'then', 'stop', 'of', 'to', '的')) angles.push(withUnit(parser.expression()));
    }
  } catch (error) {
    if (error instanceof MathProblem) return [];
    throw error;
  }
  return angles.some((angle) => contains(angle, ...RATIOS)) ? [] : angles.map((of) => ({ kind: ratio, of }));
}

/** The 60° of "sine of 30° and 60°". */
const isBareAngle = (node: Expression): boolean =>
  !contains(node, ...RATIOS) &&
  (!contains(node, '+', '-', '*', '/', '^') || contains(node, 'degrees', 'radians', 'pi'));

function firstAngleIn(expression: Expression, ratio: Ratio): Angle {
  if (expression.kind === ratio && 'of' in expression) return angleOf(withValues(expression.of) ?? literal(0));
  return firstAngleIn(
    operandsOf(expression).find((operand) => contains(operand, ratio))!,
    ratio,
  );
}
