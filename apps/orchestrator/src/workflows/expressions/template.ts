import { objectOf } from '#protocol';
import { Budget } from './budget.js';
import { Expression, type Scope } from './expression.js';
import { ExpressionError } from './values.js';

export type Path = readonly PropertyKey[];

/** Renders a JSON value whose strings may hold `${…}`. Text that an expression gives is never read as a template. */
export type Template = (scope: Scope, budget?: Budget) => unknown;

/** Hears of each expression in a template, and of each that is wrong. */
export interface Inspector {
  expression(expression: Expression, path: Path): void;
  mistake(message: string, path: Path): void;
}

export function compileTemplate(value: unknown, path: Path, inspector: Inspector): Template {
  const render = compile(value, path, inspector);
  return (scope, budget = new Budget()) => render(scope, budget);
}

type Render = (scope: Scope, budget: Budget) => unknown;

function compile(value: unknown, path: Path, inspector: Inspector): Render {
  if (typeof value === 'string') return compileText(value, path, inspector);
  if (typeof value !== 'object' || value === null) return () => value;
  if (Array.isArray(value)) {
    const items = value.map((item, index) => compile(item, [...path, index], inspector));
    return (scope, budget) => items.map((item) => item(scope, budget));
  }
  const fields = Object.entries(value).map(([key, field]) => [key, compile(field, [...path, key], inspector)] as const);
  return (scope, budget) => objectOf(fields.map(([key, field]) => [key, field(scope, budget)]));
}

function compileText(text: string, path: Path, inspector: Inspector): Render {
  let pieces: (string | Expression)[];
  try {
    pieces = split(text);
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    inspector.mistake(error.message, path);
    return () => text;
  }
  for (const piece of pieces) if (piece instanceof Expression) inspector.expression(piece, path);
  // A YAML block adds a line break, which should not turn a number into text.
  const [only, ...others] = pieces.filter((piece) => piece instanceof Expression || piece.trim());
  if (only instanceof Expression && others.length === 0) return (scope, budget) => only.evaluate(scope, budget);
  return (scope, budget) =>
    pieces.map((piece) => (piece instanceof Expression ? asText(piece.evaluate(scope, budget)) : piece)).join('');
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function split(text: string): (string | Expression)[] {
  const pieces: (string | Expression)[] = [];
  let from = 0;
  for (let open = text.indexOf('${'); open >= 0; open = text.indexOf('${', from)) {
    const close = closingBrace(text, open + 2);
    pieces.push(text.slice(from, open), new Expression(text.slice(open + 2, close).trim()));
    from = close + 1;
  }
  return [...pieces, text.slice(from)];
}

/** Passes over the braces of map literals, and anything inside a string literal. */
function closingBrace(text: string, from: number): number {
  let depth = 0;
  let quote: string | undefined;
  for (let at = from; at < text.length; at++) {
    const character = text.charAt(at);
    if (quote) {
      if (character === '\\') at++;
      else if (text.startsWith(quote, at)) [at, quote] = [at + quote.length - 1, undefined];
    } else if (character === '"' || character === "'") {
      quote = text.startsWith(character.repeat(3), at) ? character.repeat(3) : character;
      at += quote.length - 1;
    } else if (character === '{') depth++;
    else if (character === '}' && depth-- === 0) return at;
  }
  throw new ExpressionError(quote ? `a string inside \${…} has no closing ${quote}` : '${ has no closing }');
}
