/**
 * Set on an object, as most ways to build or copy one do, the key "1000" makes V8 reserve 12 KiB for the indexes below
 * it. `JSON.parse` knows all of an object's keys beforehand, and reserves next to nothing.
 */
const [ZERO, NINE] = Buffer.from('09');

/** Whether V8 keeps a property of this name as it does an array's item. */
export function isIndex(key: string): boolean {
  const first = key.charCodeAt(0);
  return first >= ZERO! && first <= NINE! && String(Number(key) >>> 0) === key;
}

/** `Object.fromEntries`, for keys that a user chose. */
export function objectOf<Value>(entries: readonly (readonly [string, Value])[]): Record<string, Value> {
  if (!entries.some(([key]) => isIndex(key))) return Object.fromEntries(entries);
  const object = blankObject<Value>(entries.map(([key]) => key));
  for (const [key, value] of entries) object[key] = value;
  return object;
}

/** A deep copy of parsed JSON, which shares its strings. */
export function copyJson<Json>(json: Json): Json {
  if (typeof json !== 'object' || json === null) return json;
  if (Array.isArray(json)) return json.map(copyJson) as Json;
  const object = json as Record<string, unknown>;
  const keys = Object.keys(object);
  // An object lists its indexes first.
  const copy = isIndex(keys[0] ?? '') ? blankObject(keys) : { ...object };
  for (const key of keys) copy[key] = copyJson(object[key]);
  return copy as Json;
}

function blankObject<Value>(keys: string[]): Record<string, Value> {
  return JSON.parse(`{${keys.map((key) => `${JSON.stringify(key)}:null`).join()}}`) as Record<string, Value>;
}
