import { join } from 'node:path';
import { Logger, type Provider, type Type } from '@nestjs/common';
import { type Language, languageOf, TaskFailure } from '#agent';
import { Settings } from '#config';
import { packageRoot } from '#local';
import { listFiles } from './list-files.js';
import { PassageIndex } from './passage-index.js';
import type { Passage } from './passage.js';
import { type Document, readDocument } from './read-document.js';
import { wordsOf } from './terms.js';

export interface SearchOptions {
  /** Passages in this language are searched first, and the others only if they have nothing. */
  language?: Language;
  limit?: number;
  /** Leaves out passages that score less than this share of the best one's score. */
  cutoff?: number;
}

export interface Found {
  /** The best passages, in the order of their documents. Empty when nothing is about the query. */
  passages: Passage[];
  /** The query's words that the documents never use. */
  unmentioned: string[];
  /** The files that were not searched, and why. */
  skipped: { source: string; problem: string }[];
}

type Indexes = Record<Language, PassageIndex>;

const MAX_QUERY_LENGTH = 2000;

/** A folder of documents, searched in English and Chinese. It is read on first use, and a file again when it changes. */
export class DocumentFolder {
  private readonly logger = new Logger(DocumentFolder.name);
  private documents = new Map<string, Document & { stamp: string }>();
  private indexes?: Indexes;
  private refreshing?: Promise<Indexes>;

  constructor(
    private readonly path: string,
    private readonly encoding = 'utf-8',
  ) {}

  /** Makes the folder injectable. `pathOf` is given the app's `own` settings, or else Rookery's. */
  static provide<Own = Settings>(pathOf: (settings: Own) => string, own?: Type<Own>): Provider {
    const useFactory = (settings: Own, { DOCUMENTS_ENCODING }: Settings) =>
      new DocumentFolder(pathOf(settings), DOCUMENTS_ENCODING);
    return { provide: DocumentFolder, inject: [own ?? Settings, Settings], useFactory };
  }

  async search(query: string, options?: SearchOptions): Promise<Found> {
    return this.searchEach([query], options);
  }

  /** What several queries find, together. The options hold for each. */
  async searchEach(queries: string[], { language, limit = 6, cutoff = 0.3 }: SearchOptions = {}): Promise<Found> {
    const { en, zh } = await (this.refreshing ??= this.refresh().finally(() => (this.refreshing = undefined)));
    const passages = new Map<string, Passage>();
    const unmentioned = new Set<string>();
    for (const query of queries) {
      const words = wordsOf(query.slice(0, MAX_QUERY_LENGTH));
      const results = ((language ?? languageOf(query)) === 'zh' ? [zh, en] : [en, zh]).map((each) =>
        each.search(words, limit, cutoff),
      );
      const found = results.find((result) => result.passages.length > 0);
      for (const passage of found?.passages ?? []) passages.set(passage.text, passage);
      for (const word of found?.unmentioned ?? []) {
        if (results.every((result) => result.unmentioned.includes(word))) unmentioned.add(word);
      }
    }
    const skipped = [...this.documents].flatMap(([source, { problem }]) => (problem ? { source, problem } : []));
    return { passages: [...passages.values()], unmentioned: [...unmentioned], skipped };
  }

  private async refresh(): Promise<Indexes> {
    const files = await listFiles(this.path).catch((error: Error) => {
      this.logger.error(`The document folder cannot be read: ${error.message}`);
      throw new TaskFailure("The agent's document folder is missing or cannot be read", { code: 'no-documents' });
    });
    const unchanged = files.filter(({ source, stamp }) => this.documents.get(source)?.stamp === stamp).length;
    if (this.indexes && unchanged === files.length && unchanged === this.documents.size) return this.indexes;

    const documents: typeof this.documents = new Map();
    for (const file of files) {
      let document = this.documents.get(file.source);
      if (document?.stamp !== file.stamp) {
        document = { ...(await readDocument(file, this.encoding)), stamp: file.stamp };
        if (document.problem) this.logger.warn(`${file.path} is not searched: ${document.problem}`);
      }
      documents.set(file.source, document);
    }
    const passages = [...documents.values()].flatMap((document) => document.passages);
    const indexOf = (language: Language) =>
      PassageIndex.of(passages.filter(({ text }) => languageOf(withoutCode(text)) === language));
    this.indexes = { en: await indexOf('en'), zh: await indexOf('zh') };
    this.documents = documents;
    return this.indexes;
  }
}

function withoutCode(text: string): string {
  return text.replace(/```[^]*?```|`[^`\n]*`/g, '');
}

/** A folder that ships in the package: the same one from source and from `dist`. */
export function shippedFolder(path: string): string {
  return join(packageRoot, path);
}
