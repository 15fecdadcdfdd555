import { Composer, type Document, isNode, isScalar, Lexer, LineCounter, Parser, visit } from 'yaml';
import type { Mistake } from '#api';
import { savedText } from '#config';
import { InvalidRequest } from '../../api/problem.js';
import type { Path } from '../expressions/template.js';

export const MOST_LEVELS = 50;

/** Usual causes of a syntax error that the parser's message does not name, by the look of the line. */
const HINTS: [line: RegExp, hint: string][] = [
  // YAML takes the braces of `${…}` for a mapping inside `{ }` and `[ ]`, and a colon in it for a key.
  [/[[{].*[\s[{,]\$\{|:\s+\$\{.*: /, 'put the ${…} on this line in quotes'],
  [/^\s*```/, 'remove the Markdown fence (```)'],
  [/^\s*\/[/*]/, 'a comment starts with #'],
  [/[\u00A0\u3000：]/, 'this line has a non-breaking or full-width space or colon, so type a plain one'],
];

type Position = Pick<Mistake, 'line' | 'column'>;

/** One YAML document that knows where its values stand. Whatever is wrong with it is an `InvalidRequest`. */
export class YamlFile {
  readonly value: unknown;
  private readonly text: string;
  private readonly lines = new LineCounter();
  private readonly document?: Document;

  constructor(file: Uint8Array) {
    this.text = unfenced(decode(file).replace(/\r(?!\n)/g, '\n'));
    // The library's own check for repeated keys is quadratic.
    const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: 'error' });
    for (const document of composer.compose(this.tokens())) {
      const [error] = document.errors;
      if (error) throw this.syntaxMistake(error.message, error.pos[0]);
      if (isScalar(document.contents) && document.contents.value === null) continue;
      if (this.document) throw this.mistake('there is more than one YAML document', document.range[0]);
      this.checkKeys((this.document = document));
    }
    try {
      this.value = this.document?.toJS({ maxAliasCount: 10_000 });
    } catch (error) {
      throw new InvalidRequest([{ path: '', message: (error as Error).message }]);
    }
  }

  /** A missing key has no place of its own, so it gets its mapping's. */
  positionOf(path: Path): Position {
    for (let length = path.length; length >= 0; length--) {
      const node = this.document?.getIn(path.slice(0, length), true);
      if (isNode(node) && node.range) return this.at(node.range[0]);
    }
    return {};
  }

  /** Composing recurses, so depth is refused while parsing. */
  private *tokens() {
    const parser = new Parser(this.lines.addNewLine);
    this.lines.addNewLine(0);
    for (const lexeme of new Lexer().lex(this.text)) {
      yield* parser.next(lexeme);
      if (parser.stack.length > MOST_LEVELS)
        throw this.mistake(`is nested more than ${MOST_LEVELS} deep`, parser.offset);
    }
    yield* parser.end();
  }

  private checkKeys(document: Document): void {
    visit(document, {
      Map: (_, { items }) => {
        const seen = new Set<string>();
        for (const key of items.map(({ key }) => key).filter(isScalar)) {
          const name = String(key.value);
          if (seen.has(name)) throw this.mistake('is given twice', key.range?.[0] ?? 0, name);
          seen.add(name);
        }
      },
    });
  }

  private syntaxMistake(message: string, offset: number): InvalidRequest {
    const start = this.text.lastIndexOf('\n', offset) + 1;
    const [line = ''] = this.text.slice(start, start + 500).split('\n');
    const hint = HINTS.find(([look]) => look.test(line))?.[1];
    return this.mistake(hint ? `${message}; ${hint}` : message, offset);
  }

  private mistake(message: string, offset: number, path = ''): InvalidRequest {
    return new InvalidRequest([{ path, message, ...this.at(offset) }]);
  }

  private at(offset: number): Position {
    const { line, col } = this.lines.linePos(offset);
    return { line, column: col };
  }
}

/** A file that is one Markdown code block is read without its fence. Every line keeps its number. */
function unfenced(text: string): string {
  const lines = text.split('\n');
  const [first, last] = [lines.findIndex((line) => line.trim()), lines.findLastIndex((line) => line.trim())];
  const isFence = (line = '') => /^(?:```|~~~)[`~\w -]{0,40}\s*$/.test(line);
  if (first < last && isFence(lines[first]) && isFence(lines[last]))
    return lines.with(first, '').with(last, '').join('\n');
  const stray = lines.findIndex(isFence);
  if (stray < 0) return text;
  const message = 'remove the Markdown fence (```) and the text around it';
  throw new InvalidRequest([{ path: '', message, line: stray + 1, column: 1 }]);
}

function decode(bytes: Uint8Array): string {
  try {
    return savedText(bytes, { fatal: true });
  } catch {
    throw new InvalidRequest([{ path: '', message: 'the file is not Unicode text; save it as UTF-8' }]);
  }
}
