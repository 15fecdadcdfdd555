import { Environment, type ParseResult } from '@marcbachmann/cel-js';
import { RE2JS } from 're2js';
import { objectOf } from '#protocol';
import { Budget } from './budget.js';
import { metered } from './metering.js';
import { type Reference, referencesOf } from './references.js';
import { ExpressionError, toJson } from './values.js';

/** The variables of an expression, each as `toCel` gives it. */
export interface Scope {
  input: unknown;
  steps: ReadonlyMap<string, unknown>;
  item?: unknown;
  index?: bigint;
}

const LONGEST_ARGUMENT = 256;
const LIMITS = { maxAstNodes: 1000, maxDepth: 100 };

const language = new Environment({ homogeneousAggregateLiterals: false, enableOptionalTypes: true, limits: LIMITS });
for (const variable of ['input', 'steps', 'item']) language.registerVariable(variable, 'dyn');
language.registerVariable('index', 'int');

// Every JSON number is a double, and CEL on its own refuses to add 1 to one.
const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
};
for (const [operator, apply] of Object.entries(ARITHMETIC)) {
  const mixed = (a: number | bigint, b: number | bigint) => apply(Number(a), Number(b));
  language.registerOperator(`double ${operator} int: double`, mixed);
  language.registerOperator(`int ${operator} double: double`, mixed);
}
language.registerOperator('double % double', (a: number, b: number) => a % b);
language.registerOperator('double == int', (a: number, b: bigint) => a === Number(b));

/** Evaluation is synchronous, so there is never more than one. */
let budget = new Budget();

const runtime = language
  .clone({ limits: { maxAstNodes: LIMITS.maxAstNodes * 4, maxDepth: LIMITS.maxAstNodes * 4 } })
  .registerFunction('paid(dyn): dyn', (value: unknown) => {
    budget.charge(value);
    return value;
  })
  // The library sets a literal's keys one by one, which for a key such as 1000 takes 12 KiB.
  .registerFunction('compact(dyn): dyn', (literal: object) => objectOf(Object.entries(literal)))
  .registerFunction('short(dyn): dyn', short)
  .registerFunction('matchesRe2(string, string): bool', (text: string, pattern: string) => {
    const compiled = RE2JS.compile(short(pattern));
    budget.spend(((text.length + 100) * compiled.programSize()) / 10);
    return compiled.matcher(text).find();
  });

function short<Value>(value: Value): Value {
  if (typeof value !== 'string' || value.length <= LONGEST_ARGUMENT) return value;
  throw new ExpressionError(`a pattern or separator may have at most ${LONGEST_ARGUMENT} characters`);
}

/** One checked CEL expression. Whatever goes wrong in it is an `ExpressionError`. */
export class Expression {
  readonly references: Reference[];
  /** As far as it is known without data: `bool`, `list<int>`, `dyn`. */
  readonly type: string;
  private readonly program: ParseResult;

  constructor(readonly source: string) {
    try {
      const parsed = language.parse(source);
      const { type = 'dyn', error } = parsed.check();
      if (error) throw error;
      this.type = type;
      this.references = referencesOf(parsed.ast);
      this.program = runtime.parse(metered(parsed.ast));
    } catch (error) {
      throw this.explain(error);
    }
  }

  /** The value, as JSON. */
  evaluate(scope: Scope, allowance: Budget): unknown {
    budget = allowance;
    try {
      const value: unknown = this.program(scope);
      // Also catches an overdraft that `||` or `exists` passed over.
      budget.charge(value);
      return toJson(value);
    } catch (error) {
      throw this.explain(error);
    }
  }

  private explain(error: unknown): ExpressionError {
    const { summary, message } = error as Error & { summary?: string };
    return new ExpressionError(`${summary ?? message}, in \${${this.source.slice(0, 200)}}`);
  }
}
