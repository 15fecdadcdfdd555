import {
  ambiguous,
  impossible,
  type Expression,
  isRatio,
  MathProblem,
  needsBrackets,
  Parser,
  print,
  type Ratio,
  type Token,
  tokenize,
} from '#arithmetic';
import { type Angle, angleOf } from './angle.js';

/**
 * The angle whose `ratio` the text asks for, whatever else it asks. Undefined if it gives none that is surely meant.
 * @throws MathProblem if it can be read in two ways, or asks for another function.
 */
export function readAngle(text: string, ratio: Ratio): Angle | undefined {
  const { tokens, withUnit } = tokenize(text.replace(/[!！](?!\))/g, ';'));
  const named = tokens.some(({ kind }) => kind === 'inverse') ? [] : namedAngles(tokens, ratio);
  const [angle, other] = new Map(
    (named.length > 0 ? named : looseAngles(tokens, ratio)).map((each) => [print(each), each]),
  ).values();
  // A model that was asked for the angle in "arcsin 0.5" would find one.
  if (!angle && tokens.some(({ kind }) => kind === 'unsupported' || kind === 'inverse')) {
    throw impossible(
      'I compute only the sine, cosine and tangent of an angle in degrees or radians.',
      '我只能计算以度或弧度表示的角的正弦、余弦和正切。',
    );
  }
  if (!angle) return undefined;
  if (other) throw whichAngle();
  return angleOf(withUnit(angle));
}

const whichAngle = () =>
  ambiguous('I see more than one angle. Which one do you mean?', '这里有不止一个角，请问要算哪一个？');

/** The angles that stand with the ratio's name. */
function namedAngles(tokens: Token[], ratio: Ratio): Expression[] {
  const angles: Expression[] = [];
  let previous: Expression | undefined;
  for (const [index, { kind }] of tokens.entries()) {
    if (!isRatio(kind)) continue;
    const parser = new Parser(tokens, index);
    try {
      previous = parser.angleOfRatio(previous);
    } catch (error) {
      if (!(error instanceof MathProblem) || (kind === ratio && error.kind !== 'unread')) throw error;
      previous = undefined;
    }
    if (kind === ratio && previous && standsAlone(tokens, index, parser)) angles.push(previous);
  }
  return angles;
}

/** Whether the words on each side leave the angle as it is. "30 degres" and "0.5 or 0.6" do not. */
function standsAlone(tokens: Token[], start: number, after: Parser): boolean {
  const before = new Parser(tokens, start);
  const listed = (parser: Parser, offset: number) => parser.seesAt(offset, 'number', 'pi');
  if (after.sees('and', 'or', 'to') && (listed(after, 1) || after.seesAt(1, '-')) && !after.seesAt(2, '+', '-', '*'))
    throw whichAngle();
  if (before.seesAt(-1, 'and', 'or') && (listed(before, -2) || before.seesAt(-2, 'degrees'))) {
    if (!tokens.slice(0, start).some(({ kind }) => isRatio(kind) || ['add', 'sum', '+', '*'].includes(kind)))
      throw whichAngle();
  }
  if (mayStartEarlier(tokens, start)) throw needsBrackets();
  if (after.sees('number', 'pi', 'e', 'unsupported', 'minutes', 'seconds', '次方')) return false;

  const next = tokens[after.position];
  const closed = after.seesAt(-1, ')', 'degrees', 'radians') && after.position > start + 1;
  if (after.sees('(', 'of', '的') && after.seesAt(1, 'number', 'word') && !closed) return false;
  return closed || next?.kind !== 'word' || next.apart === true;
}

/** In 1加2的正弦 and 10的3次方的正弦, the angle of the ratio at `start` may begin before the number beside it. */
export function mayStartEarlier(tokens: Token[], start: number): boolean {
  const before = new Parser(tokens, start);
  return tokens[start]?.moved === true && before.seesAt(-1, '+', '-', '*', '的') && !before.seesAt(-2, ')');
}

/** An angle on its own, as in "and for 0.3?" or "the angle is 30°; what is its sine?". Every word must be known. */
function looseAngles(tokens: Token[], ratio: Ratio): Expression[] {
  if (tokens.some(({ kind }) => ['word', 'unsupported', 'inverse'].includes(kind) || (isRatio(kind) && kind !== ratio)))
    return [];
  const parser = new Parser(tokens.filter(({ kind }) => kind !== ratio));
  const angles: Expression[] = [];
  while (!parser.done) {
    if (parser.atOperand) angles.push(parser.expression());
    else if (!parser.take('and', 'or', 'then', 'stop', 'of', 'to', '的')) return [];
  }
  return angles;
}
