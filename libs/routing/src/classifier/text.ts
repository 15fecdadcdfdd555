import { normalize } from '#agent';

const OPENING = 700;
const CLOSING = 300;

/** The part of a long text that says what is wanted: people ask before what they paste, or after it. */
export function gistOf(text: string): string {
  const trimmed = text.trim();
  return trimmed.length > OPENING + CLOSING ? `${trimmed.slice(0, OPENING)}\n${trimmed.slice(-CLOSING)}` : trimmed;
}

/** About how many words a text has. Two Chinese characters count as one. */
export const wordCountOf = (text: string): number => text.match(/\p{sc=Han}{1,2}|[\p{L}\p{N}']+/gu)?.length ?? 0;

/** A text as the patterns of `request/wording.ts` expect it. */
export const plainOf = (text: string): string => normalize(gistOf(text));
