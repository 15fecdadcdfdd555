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

/**
 * Empties the arrays and objects at `depth`. Parsing millions of levels would stall the process; what is left parses
 * quickly, and is still deep enough to be refused with its field's name.
 */
export function pruneJson(text: string, depth: number): string {
  let pruned = '';
  let keptFrom = 0;
  let level = 0;
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (quoted) {
      if (character === '\\') at++;
      else if (character === '"') quoted = false;
    } else if (character === '"') {
      quoted = true;
    } else if (character === '[' || character === '{') {
      if (++level === depth) pruned += text.slice(keptFrom, at + 1);
    } else if (character === ']' || character === '}') {
      if (level-- === depth) keptFrom = at;
    }
  }
  return level >= depth ? pruned : pruned + text.slice(keptFrom);
}
