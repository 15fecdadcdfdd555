import type { z } from 'zod';
import { TaskFailure } from '#agent';
import type { Scope } from '../workflows/expressions/expression.js';
import type { Template } from '../workflows/expressions/template.js';
import { ExpressionError } from '../workflows/expressions/values.js';

/** @throws TaskFailure that names the key of the definition whose expression failed. */
export function render(key: string, template: Template, scope: Scope): unknown {
  try {
    return template(scope);
  } catch (error) {
    throw error instanceof ExpressionError ? wrong(key, error.message) : error;
  }
}

export function renderAs<Value>(
  schema: z.ZodType<Value>,
  expected: string,
  key: string,
  template: Template,
  scope: Scope,
) {
  const { success, data } = schema.safeParse(render(key, template, scope));
  if (success) return data;
  throw wrong(key, `expected ${expected}`);
}

const wrong = (key: string, problem: string) => new TaskFailure(`${key}: ${problem}`, { code: 'expression_failed' });
