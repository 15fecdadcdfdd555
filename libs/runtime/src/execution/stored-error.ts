import { CallFailure, TaskFailure, TaskRejection } from '#agent';
import { copyJson } from '#protocol';
import type { StoredError } from '../log/entries.js';

const MOST_DEPTH = 4;
const MOST_VALUES = 1000;
const LONGEST_TEXT = 16_384;

const KNOWN_CLASSES = new Map(
  [Error, TypeError, RangeError, SyntaxError, TaskFailure, TaskRejection, CallFailure].map((type) => [
    type.name,
    type.prototype as Error,
  ]),
);

/** The class names of each restored error whose own class is not among the known. */
const namedClasses = new WeakMap<object, string[]>();

/** What the log keeps of a value that a step threw: its classes' names and its plain data, within limits. */
export function storeError(thrown: unknown, causes = 0): StoredError {
  try {
    const budget = { values: MOST_VALUES };
    // A failure's details are the skill's own words to its caller, and are kept whole.
    if (thrown instanceof TaskFailure) {
      return {
        classes: classesOf(thrown),
        value: JSON.parse(JSON.stringify({ ...ownFields(thrown), stack: undefined })),
      };
    }
    if (!(thrown instanceof Error)) return { value: plainData(thrown, 0, budget) };
    const { name, message, code, cause } = thrown as NodeJS.ErrnoException;
    return {
      classes: classesOf(thrown),
      value: plainData({ name, message, code, ...ownFields(thrown), stack: undefined, cause: undefined }, 0, budget),
      cause: cause === undefined || causes === MOST_DEPTH ? undefined : storeError(cause, causes + 1),
    };
  } catch {
    return { classes: ['Error'], value: { message: 'The step threw a value that cannot be read' } };
  }
}

/** Makes the value that the skill catches. The first execution gets it from here too, so that all see the same. */
export function restoreError({ classes, value, cause }: StoredError): unknown {
  if (!classes) return copyJson(value);
  const error = new Error(undefined, cause && { cause: restoreError(cause) });
  Object.setPrototypeOf(error, classes.map((name) => KNOWN_CLASSES.get(name)).find(Boolean) ?? Error.prototype);
  Object.assign(error, copyJson(value));
  if (!KNOWN_CLASSES.has(classes[0]!)) {
    namedClasses.set(error, classes);
    Object.defineProperty(Error, Symbol.hasInstance, { value: hasInstance, configurable: true });
  }
  return error;
}

/**
 * A rerun in another process has only the name of a skill's own error class, yet `instanceof` must choose the branch
 * that it chose before. Subclasses of `Error` inherit this check, which differs only for restored errors.
 */
function hasInstance(this: ErrorConstructor, value: object): boolean {
  if (Function.prototype[Symbol.hasInstance].call(this, value)) return true;
  const classes = namedClasses.get(value);
  if (classes?.[0] === this.name) Object.setPrototypeOf(value, this.prototype);
  return classes?.includes(this.name) ?? false;
}

function classesOf(instance: object): string[] {
  const prototype = Object.getPrototypeOf(instance) as object | null;
  return prototype && prototype !== Object.prototype ? [prototype.constructor.name, ...classesOf(prototype)] : [];
}

/** Getters are not run. */
function ownFields(source: object): Record<string, unknown> {
  const fields = Object.entries(Object.getOwnPropertyDescriptors(source)).filter(([, field]) => 'value' in field);
  return Object.fromEntries(fields.map(([name, field]) => [name, field.value]));
}

/** Leaves out functions and instances of classes, such as the sockets and headers in an HTTP client's error. */
function plainData(value: unknown, depth: number, budget: { values: number }): unknown {
  if (budget.values-- <= 0) return undefined;
  if (typeof value === 'string') return value.slice(0, LONGEST_TEXT);
  if (typeof value === 'number' || typeof value === 'boolean' || value === null) return value;
  if (typeof value !== 'object' || depth === MOST_DEPTH) return undefined;
  const copy = (inner: unknown) => plainData(inner, depth + 1, budget);
  if (Array.isArray(value)) return value.slice(0, budget.values).map(copy);
  if (depth > 0 && classesOf(value).length > 0) return undefined;
  return Object.fromEntries(Object.entries(ownFields(value)).map(([name, inner]) => [name, copy(inner)]));
}
