import { extname } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { type Section, sectionsOf } from './markdown.js';
import { Unreadable } from './unreadable.js';

type Reader = (bytes: Buffer, encoding: string) => Promise<Section[]>;

const readText: Reader = async (bytes, encoding) => sectionsOf(await decode(bytes, encoding));

const readTable: Reader = async (bytes, encoding) => (await import('./table.js')).rowsOf(await decode(bytes, encoding));

const readHtml: Reader = async (bytes, encoding) => sectionsOfHtml(await decode(bytes, encoding));

const readWord: Reader = async (buffer) => {
  const { default: mammoth } = await import('mammoth');
  const convertImage = mammoth.images.imgElement(() => Promise.resolve({ src: '' }));
  return sectionsOfHtml((await mammoth.convertToHtml({ buffer }, { convertImage })).value);
};

const readPdf: Reader = async (bytes) => {
  const { extractText, getDocumentProxy } = await import('unpdf');
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  const { text: pages } = await extractText(pdf).finally(() => pdf.loadingTask.destroy());
  return pages.map((page, index) => ({ name: `p. ${index + 1}`, about: [], text: clean(page) }));
};

const READERS: Record<string, Reader | undefined> = {
  '': readText,
  '.txt': readText,
  '.md': readText,
  '.markdown': readText,
  '.mdx': readText,
  '.rst': readText,
  '.csv': readTable,
  '.tsv': readTable,
  '.html': readHtml,
  '.htm': readHtml,
  '.docx': readWord,
  '.pdf': readPdf,
};

/** Each format's library is loaded by the first file that needs it. */
export function readerOf(file: string): Reader {
  const reader = READERS[extname(file).toLowerCase()];
  if (!reader) throw new Unreadable('its format is not read: save it as .md, .txt, .html, .csv, .docx or .pdf');
  return reader;
}

async function decode(bytes: Buffer, defaultEncoding: string): Promise<string> {
  const { decodeBuffer } = await import('encoding-sniffer');
  const text = decodeBuffer(bytes, { defaultEncoding });
  if (text.length - text.replaceAll('\uFFFD', '').length > text.length / 100) {
    throw new Unreadable(`it is not ${defaultEncoding} text: save it as UTF-8, or set DOCUMENTS_ENCODING`);
  }
  return clean(text);
}

/** Takes out what editors, terminals and web pages leave in a text unseen. */
function clean(text: string): string {
  return (
    stripVTControlCharacters(text)
      // No script piles up more marks, and sorting them takes the square of their number.
      .replace(/(\p{M}{30})\p{M}+/gu, '$1')
      .normalize('NFC')
      .replace(/\r\n?|[\f\u2028\u2029]/g, '\n')
      .replace(/[\u00A0\u202F]/g, ' ')
      .replace(/[^\P{Cc}\n\t]|[\u00AD\u200B\uFEFF]/gu, '')
      .split('\n')
      .map((line) => line.trimEnd())
      .join('\n')
  );
}

async function sectionsOfHtml(html: string): Promise<Section[]> {
  return sectionsOf(clean((await import('./html.js')).markdownOf(html)));
}
