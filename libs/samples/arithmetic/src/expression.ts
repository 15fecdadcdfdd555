export const RATIOS = ['sin', 'cos', 'tan'] as const;
export type Ratio = (typeof RATIOS)[number];
export type Operator = '+' | '-' | '*' | '/' | '^' | 'mod';

/** `ans` is the result of the conversation's previous calculation. */
export type Expression =
  | { kind: 'number'; value: string }
  | { kind: 'pi' | 'e' | 'ans' }
  | { kind: 'negative' | 'sqrt' | 'cbrt' | '!' | '%' | 'degrees' | 'radians' | Ratio; of: Expression }
  | { kind: Operator; left: Expression; right: Expression };

export const isRatio = (kind: string | undefined): kind is Ratio => RATIOS.some((ratio) => ratio === kind);

export function literal(value: number | string): Expression {
  const text = String(value);
  return text.startsWith('-') ? { kind: 'negative', of: literal(text.slice(1)) } : { kind: 'number', value: text };
}

export function operandsOf(node: Expression): Expression[] {
  if ('of' in node) return [node.of];
  return 'left' in node ? [node.left, node.right] : [];
}

export function contains(node: Expression, ...kinds: Expression['kind'][]): boolean {
  return kinds.includes(node.kind) || operandsOf(node).some((operand) => contains(operand, ...kinds));
}

/** A copy in which `replace` has had its say on each node, from the root down. */
export function rewrite(node: Expression, replace: (node: Expression) => Expression | undefined): Expression {
  const replacement = replace(node);
  if (replacement) return replacement;
  if ('of' in node) return { ...node, of: rewrite(node.of, replace) };
  return 'left' in node ? { ...node, left: rewrite(node.left, replace), right: rewrite(node.right, replace) } : node;
}

const BINDING: Partial<Record<Expression['kind'], number>> = {
  '+': 1,
  '-': 1,
  negative: 1,
  '*': 2,
  '/': 2,
  mod: 2,
  '^': 3,
  '!': 4,
  '%': 4,
  degrees: 4,
  radians: 4,
};
const SUFFIXES = { '!': '!', '%': '%', degrees: '°', radians: ' rad' };

/** In symbols, which read back as the same expression. */
export function print(node: Expression, context = 0): string {
  const binding = BINDING[node.kind] ?? 5;
  if (binding < context) return `(${print(node)})`;
  switch (node.kind) {
    case 'number':
      return node.value;
    case 'pi':
      return 'π';
    case 'e':
    case 'ans':
      return node.kind;
    case 'negative':
      return `-${print(node.of, 3)}`;
    case '!':
    case '%':
    case 'degrees':
    case 'radians':
      return print(node.of, 5) + SUFFIXES[node.kind];
    case '^':
      return `${print(node.left, 5)}^${print(node.right, 5)}`;
    default:
      if ('of' in node) return `${node.kind}(${print(node.of)})`;
      return `${print(node.left, binding)} ${node.kind} ${print(node.right, binding + 1)}`;
  }
}
