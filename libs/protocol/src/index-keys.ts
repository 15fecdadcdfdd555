const [ZERO, NINE] = Buffer.from('09');

/** Whether V8 keeps a property of this name as it does an array's item. */
export function isIndex(key: string): boolean {
  const first = key.charCodeAt(0);
  return first >= ZERO! && first <= NINE! && String(Number(key) >>> 0) === key;
}

/**
 * `Object.fromEntries`, for keys that a user chose. Set one by one, the key "1000" makes V8 reserve 12 KiB for the
 * indexes below it. `JSON.parse` knows all of an object's keys beforehand, and reserves 200 bytes.
 */
export function objectOf<Value>(entries: readonly (readonly [string, Value])[]): Record<string, Value> {
  if (!entries.some(([key]) => isIndex(key))) return Object.fromEntries(entries);
  const object = JSON.parse(`{${entries.map(([key]) => `${JSON.stringify(key)}:null`).join()}}`) as Record<
    string,
    Value
  >;
  for (const [key, value] of entries) object[key] = value;
  return object;
}
