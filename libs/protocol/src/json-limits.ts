import { invalidParams } from './errors.js';

/** How much of a deep value's path an error names. */
const NAMED_STEPS = 5;

export function fieldName(path: readonly PropertyKey[]): string {
  const name = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step).slice(0, 64)}`));
  return name.join('').replace(/^\./, '') || 'params';
}

/** Refuses what could not be stored and sent back: nesting past the limit, and numbers that JSON cannot hold. */
export function checkJsonLimits(value: unknown, maxDepth: number): void {
  const fault = findFault(value, maxDepth);
  if (!fault) return;
  const problem = fault.deep ? `is nested more than ${maxDepth} deep` : 'holds a number that is not finite';
  throw invalidParams(fieldName(fault.path.slice(0, NAMED_STEPS)), problem);
}

function findFault(value: unknown, depthLeft: number): { path: PropertyKey[]; deep: boolean } | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : { path: [], deep: false };
  if (typeof value !== 'object' || value === null) return undefined;
  if (depthLeft === 0) return { path: [], deep: true };
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const fault = findFault((value as Record<PropertyKey, unknown>)[key], depthLeft - 1);
    if (fault) return { ...fault, path: [key, ...fault.path] };
  }
  return undefined;
}

/** Counts a request's objects and arrays as it is read. Each costs far more to build than the two bytes it may take. */
export class ObjectBudget {
  private used = 0;

  constructor(private readonly most: number) {}

  spend(): void {
    if (++this.used > this.most) throw invalidParams('params', `holds more than ${this.most} objects and arrays`);
  }
}

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

/**
 * Empties the arrays and objects at `depth`, and charges the others to the budget. Parsing millions of levels would
 * stall the process; what is left parses quickly, and is still deep enough to be refused with its field's name.
 */
export function pruneJson(text: string, depth: number, budget: ObjectBudget): string {
  let pruned = '';
  let keptFrom = 0;
  let level = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      at = closingQuote(text, at);
    } else if (code === OPEN_LIST || code === OPEN_OBJECT) {
      if (++level <= depth) budget.spend();
      if (level === depth) pruned += text.slice(keptFrom, at + 1);
    } else if (code === CLOSE_LIST || code === CLOSE_OBJECT) {
      if (level-- === depth) keptFrom = at;
    }
  }
  return level >= depth ? pruned : pruned + text.slice(keptFrom);
}

/** Searching is many times faster than a loop over a long string, such as an inline file. */
function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}
