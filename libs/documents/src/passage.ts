import { z } from 'zod';

/** A piece of a document, word for word, and where it stands. */
export const Passage = z.object({
  text: z.string().trim().min(1).max(100_000),
  source: z.string().max(1000).describe('The file, relative to its folder, or the tool that gave the text'),
  section: z.string().max(1000).optional().describe('The nearest heading, or the page or row'),
  sample: z.boolean().optional().describe('Whether the document is only a sample'),
});
export type Passage = z.infer<typeof Passage>;

/** Of one file. Each takes about 2 kB in the index, however short it is. */
export const MAX_PASSAGES = 100_000;

/** A passage with the words that say what it is about: its file's name, its headings and their keywords. */
export interface IndexedPassage extends Passage {
  about: string;
}
