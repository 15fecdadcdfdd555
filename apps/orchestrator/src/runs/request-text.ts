const LONGEST_REQUEST = 2000;

/** A text part in JSON, up to its end or to the last whole character before the JSON is cut off. */
const TEXT_PART = /"text":"((?:[^"\\]|\\u[\da-f]{4}|\\[^u])*)/g;

export function shortened(text: string, length = LONGEST_REQUEST): string {
  return text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

/** The text of a request, from the beginning of its stored entry, which is no whole JSON document. */
export function requestIn(opening = ''): string {
  return shortened(Array.from(opening.matchAll(TEXT_PART), ([, text]) => JSON.parse(`"${text}"`) as string).join('\n'));
}
