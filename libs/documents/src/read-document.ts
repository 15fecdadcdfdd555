import { readFile } from 'node:fs/promises';
import { readerOf } from './formats.js';
import { type IndexedPassage, MAX_PASSAGES } from './passage.js';
import { tooManyPassages, Unreadable } from './unreadable.js';

export interface DocumentFile {
  path: string;
  /** Relative to the folder, with `/` between its parts. */
  source: string;
  size: number;
  /** Changes when the file does. */
  stamp: string;
}

export interface Document {
  passages: IndexedPassage[];
  /** Why there are none. */
  problem?: string;
}

const MAX_FILE_MIB = 32;
const PASSAGE_LENGTH = 1200;

/** Never throws: one bad file must not cost a folder the others. */
export async function readDocument({ path, source, size }: DocumentFile, encoding: string): Promise<Document> {
  try {
    const read = readerOf(source);
    if (size > MAX_FILE_MIB * 2 ** 20) throw new Unreadable(`it is larger than ${MAX_FILE_MIB} MiB`);
    const name = source.replace(/\.\w+$/, '');
    const passages = (await read(await readFile(path), encoding)).flatMap((section) => {
      const place = {
        source,
        section: section.name,
        sample: section.sample,
        about: [name, ...section.about].join('\n'),
      };
      return split(section.text).map((text) => ({ text, ...place }));
    });
    if (passages.length > MAX_PASSAGES) throw tooManyPassages();
    if (passages.length === 0) throw new Unreadable('it holds no text');
    return { passages };
  } catch (error) {
    return {
      passages: [],
      problem: error instanceof Unreadable ? error.message : `it is damaged or locked (${(error as Error).name})`,
    };
  }
}

const BREAKS = ['\n\n', '。', '. ', '.\n', '\n', ' '];

/** Cuts long text at the strongest break in the second half of each passage's length. */
function split(text: string): string[] {
  const pieces: string[] = [];
  for (let start = 0; start < text.length;) {
    let piece = text.slice(start, start + PASSAGE_LENGTH);
    if (start + piece.length < text.length) {
      const mark = BREAKS.find((each) => piece.includes(each, PASSAGE_LENGTH / 2));
      piece = mark ? piece.slice(0, piece.lastIndexOf(mark) + mark.length) : piece.replace(/\p{Surrogate}$/u, '');
    }
    start += piece.length;
    pieces.push(piece.trim());
  }
  return pieces.filter(Boolean);
}
