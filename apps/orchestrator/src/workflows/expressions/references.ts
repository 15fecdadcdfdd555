import type { ASTNode } from '@marcbachmann/cel-js';

/** The methods whose first argument declares a variable. */
export const MACROS = new Set(['all', 'exists', 'exists_one', 'map', 'filter', 'bind']);

/** A variable that an expression reads, and the fields that it names on it: `['steps', 'sin', 'data']`. */
export interface Reference {
  path: string[];
  /** Whether the expression allows for its absence, with `has()` or `.?`. */
  guarded: boolean;
}

export function referencesOf(node: ASTNode, guarded = false): Reference[] {
  const path: string[] = [];
  let base = node;
  for (let field = fieldOf(base); field; field = fieldOf(base)) {
    path.unshift(field.name);
    guarded ||= base.op.includes('?');
    base = field.of;
  }
  if (base.op === 'id') return [{ path: [base.args, ...path], guarded }];
  const declared = declaredBy(base);
  if (base.op === 'rcall' && declared) {
    const [, receiver, operands] = base.args;
    const inside = operands.flatMap((operand) => referencesOf(operand));
    return [...referencesOf(receiver), ...inside.filter(({ path: [variable] }) => variable !== declared)];
  }
  const asksIfPresent = base.op === 'call' && base.args[0] === 'has';
  return operandsOf(base).flatMap((operand) => referencesOf(operand, asksIfPresent));
}

/** The variable that a macro brings in, as `x` in `list.map(x, …)`. */
function declaredBy(node: ASTNode): string | undefined {
  const first = node.op === 'rcall' && MACROS.has(node.args[0]) ? node.args[2][0] : undefined;
  return first?.op === 'id' ? first.args : undefined;
}

function fieldOf(node: ASTNode): { of: ASTNode; name: string } | undefined {
  if (node.op === '.' || node.op === '.?') return { of: node.args[0], name: node.args[1] };
  if (node.op !== '[]' && node.op !== '[?]') return undefined;
  const [of, key] = node.args;
  return key.op === 'value' && typeof key.args === 'string' ? { of, name: key.args } : undefined;
}

function operandsOf(node: ASTNode): ASTNode[] {
  if (node.op === 'value') return [];
  return [node.args].flat(2).filter((operand) => typeof operand !== 'string');
}
