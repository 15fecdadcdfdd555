// A card without examples has few words, so its likeness to a request falls with every detail that the request adds.
// The figures here were chosen on the development data of docs/routing.md.

/** 1 for a card without examples, and next to nothing for one with a few. */
const sparsenessOf = (examples: number) => 1 / (1 + examples) ** 2;

/** 0 up to 12 words, and 1 from 16. */
const longnessOf = (words: number) => Math.min(1, Math.max(0, (words - 12) / 4));

/** What sharing more than about one word with the request adds to a card's score, however long the request is. */
export const overlapCredit = (overlap: number, examples: number): number =>
  2.3 * (Math.sqrt(overlap) - 1.1) * sparsenessOf(examples);

interface CardMatch {
  overlap: number;
  examples: number;
}

/** For a short request, most of that credit only says which card is likeliest, so "none fits" gets it too. */
export const orderingCredit = ({ overlap, examples }: CardMatch, words: number): number =>
  0.85 * (1 - longnessOf(words)) * overlapCredit(overlap, examples);

/** Less than this is only the beginning of a word, or one Chinese character. */
const ONE_WORD = 0.55;
const SEVERAL_WORDS = 1.1;
const MOST_DOUBT = 3;
const FEW_SKILLS = 3;

/**
 * How far a card may score below "none fits" and still be worth a question. A low score says little when the request
 * is long, and a shared word says much when the skills are too few to have it by chance.
 */
export function doubtAbout(card: CardMatch, words: number, skills: number): number {
  if (card.overlap < ONE_WORD) return 0;
  // Among many skills, a long request shares one word with some card by chance.
  const longness = card.overlap > SEVERAL_WORDS ? longnessOf(words) : 0;
  return MOST_DOUBT * Math.min(1, Math.max(longness, FEW_SKILLS / skills)) * sparsenessOf(card.examples);
}
