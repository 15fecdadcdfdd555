import { stemmer } from 'stemmer';
import { FILLER_WORDS } from './filler-words.js';

/** A word of a query. A passage has it if it has any of its terms. */
export interface QueryWord {
  word: string;
  terms: string[];
  /** A lone Chinese character is half a word. */
  weight: number;
}

// Chinese and Japanese are written without spaces. Pairs of characters find their words with no dictionary.
const UNSPACED = String.raw`\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}`;
const RUNS = new RegExp(String.raw`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\p{L}\p{N}]){1,64}(?:\+\+|#)?`, 'gu');
const WRAPPED = new RegExp(`(?<=[${UNSPACED}])\n(?=[${UNSPACED}])`, 'gu');
const FILLER = new Set(FILLER_WORDS.flatMap((word) => [word, `${word}s`]));
const FILLER_STEMS = new Set(FILLER_WORDS.filter((word) => word.length > 5).map(stemmer));

/** Without case, accents and full-width forms. */
function runsOf(text: string) {
  const folded = text
    .normalize('NFKD')
    .replace(/[\u0300-\u036F]/g, '')
    .normalize('NFC')
    .toLowerCase();
  return folded.replace(WRAPPED, '').matchAll(RUNS);
}

function pairsOf(run: string): string[] {
  const characters = Array.from(run);
  return characters.slice(1).map((character, index) => `${characters[index]}${character}`);
}

/** What a document is indexed under. */
export function termsOf(text: string): string[] {
  return Array.from(runsOf(text)).flatMap(([run, unspaced]) =>
    unspaced ? [...Array.from(run), ...pairsOf(run)] : stemmer(run),
  );
}

/** The words that say what a query is about. */
export function wordsOf(query: string): QueryWord[] {
  const words = Array.from(runsOf(query)).flatMap(([run, unspaced]) => {
    if (unspaced) return unspacedWords(run);
    const stem = stemmer(run);
    return FILLER.has(run) || FILLER_STEMS.has(stem) ? [] : { word: run, terms: [stem], weight: 1 };
  });
  return [...new Map(words.map((word) => [word.terms.join(), word])).values()];
}

function unspacedWords(run: string): QueryWord[] {
  const segments = Array.from(new Intl.Segmenter('zh', { granularity: 'word' }).segment(run));
  return segments.flatMap(({ segment: word, index }, place) => {
    if (FILLER.has(word) || Array.from(word).every((character) => FILLER.has(character))) return [];
    if (word.length > 1) return { word, terms: pairsOf(word), weight: 1 };
    // The segmenter cuts up words that it does not know (调|用), so a lone character is sought with a neighbour.
    const alone = [segments[place - 1], segments[place + 1]].every((each) => !each || FILLER.has(each.segment));
    const pairs = pairsOf(run.slice(Math.max(0, index - 1), index + 2));
    return { word, terms: alone ? [word, ...pairs] : pairs, weight: 0.5 };
  });
}
