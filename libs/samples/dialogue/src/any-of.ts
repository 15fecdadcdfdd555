/** A pattern for any of the words that white space parts. The longest is tried first. */
export const anyOf = (words: string): string =>
  words
    .trim()
    .split(/\s+/)
    .sort((one, other) => other.length - one.length)
    .join('|');
