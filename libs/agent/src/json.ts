// oxlint-disable-next-line typescript/no-unsafe-function-type
type NotJson = Function | symbol;

/** The type of a value after it has been written as JSON and read back: a `Date` is a string, and methods are gone. */
export type Jsonified<T> = unknown extends T
  ? T
  : T extends string | number | boolean | null | undefined | void
    ? T
    : T extends { toJSON(): infer Json }
      ? Jsonified<Json>
      : T extends NotJson
        ? undefined
        : T extends bigint
          ? never
          : T extends ReadonlyMap<unknown, unknown> | ReadonlySet<unknown> | RegExp | Promise<unknown>
            ? Record<string, never>
            : T extends readonly unknown[]
              ? { [Index in keyof T]: Jsonified<T[Index]> }
              : { [Key in keyof T as T[Key] extends NotJson ? never : Key]: Jsonified<T[Key]> };

/** Throws for a value that JSON would silently turn into nothing, `null` or `{}`. */
export function assertJson(value: unknown): void {
  const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
  const isJson =
    typeof value === 'number'
      ? Number.isFinite(value)
      : ['String', 'Boolean', 'Null', 'Array', 'Object'].includes(kind) ||
        (typeof value === 'object' && 'toJSON' in value!);
  if (!isJson)
    throw new TypeError(`Expected text, Content or JSON data, but got ${typeof value === 'number' ? value : kind}`);
}
