import type { ASTNode } from '@marcbachmann/cel-js';
import { MACROS } from './references.js';

/** These cost their receiver's length times their argument's, so the argument must be short. */
const SEARCHES = new Set(['join', 'lastIndexOf']);

/**
 * Prints an expression in which each operand passes through `paid()`. CEL always ends, but not always soon, and the
 * library has no cost limit. Looking up a field, an item or a size stays free, so a loop over a list is linear.
 */
export function metered(node: ASTNode): string {
  switch (node.op) {
    case 'value':
      return node.input.slice(node.start, node.end);
    case 'id':
      return node.args;
    case '.':
    case '.?':
      return `(${metered(node.args[0])})${node.op}${node.args[1]}`;
    case '[]':
    case '[?]':
      return `(${metered(node.args[0])})${node.op.slice(0, -1)}${metered(node.args[1])}]`;
    case 'list':
      return `[${node.args.map(paid).join()}]`;
    case 'map':
      return `compact({${node.args.map(([key, value]) => `${paid(key)}:${paid(value)}`).join()}})`;
    case '!_':
    case '-_':
      return `${node.op[0]}(${metered(node.args)})`;
    case '?:':
      return `(${metered(node.args[0])})?(${metered(node.args[1])}):(${metered(node.args[2])})`;
    case 'call': {
      const [name, operands] = node.args;
      return `${name}(${operands.map(name === 'has' || name === 'size' ? metered : paid).join()})`;
    }
    case 'rcall':
      return method(...node.args);
    default:
      return `${paid(node.args[0])} ${node.op} ${paid(node.args[1])}`;
  }
}

function method(name: string, receiver: ASTNode, operands: ASTNode[]): string {
  if (name === 'size') return `(${metered(receiver)}).size()`;
  // The library's own `matches` backtracks, where CEL specifies RE2.
  if (name === 'matches') return `matchesRe2(${[receiver, ...operands].map(paid).join()})`;
  if (SEARCHES.has(name)) return `${paid(receiver)}.${name}(${operands.map(short).join()})`;
  const declares = MACROS.has(name);
  const printed = operands.map((operand, place) => (declares && place === 0 ? metered(operand) : paid(operand)));
  const isNamespace = receiver.op === 'id' && (receiver.args === 'cel' || receiver.args === 'optional');
  return `${isNamespace ? metered(receiver) : paid(receiver)}.${name}(${printed.join()})`;
}

const paid = (node: ASTNode) => `paid(${metered(node)})`;
const short = (node: ASTNode) => `short(${metered(node)})`;
