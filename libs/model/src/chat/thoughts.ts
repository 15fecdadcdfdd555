const OPEN = '<think>';
const CLOSE = '</think>';
/** A closing tag that ends thoughts, unlike one that a sentence mentions after a space or a quote. */
const END_OF_THOUGHTS = /(?<![ `'"])<\/think>|<\/think>(?=\n)/;
/** How long a stream is held while it is not known whether the model thinks first. */
const PATIENCE_MS = 1000;

/** Where the thoughts that some servers leave at the head of an answer end. Undefined if they have not. */
function endOfThoughts(text: string, mayBeUnopened: boolean): number | undefined {
  const isOpened = text.trimStart().startsWith(OPEN);
  const end = isOpened ? text.indexOf(CLOSE) : mayBeUnopened ? text.search(END_OF_THOUGHTS) : -1;
  if (end >= 0 && (isOpened || !text.slice(0, end).includes(OPEN))) return end + CLOSE.length;
  return isOpened ? undefined : 0;
}

/**
 * Takes thoughts out of a model's text. Some chat templates open the thoughts in the prompt, so that only `</think>`
 * marks them, and a stream cannot tell until then. So each answer teaches what to expect of the next.
 */
export class Thoughts {
  private thinksFirst?: boolean;

  constructor(
    /** `maybe` for a server that applies such templates, and `always` if the settings say so. */
    private readonly unopened: 'never' | 'maybe' | 'always',
  ) {}

  without(text: string): string {
    const end = endOfThoughts(text, this.unopened !== 'never');
    if (text) this.thinksFirst = Boolean(end) && !text.trimStart().startsWith(OPEN);
    return end === undefined ? '' : text.slice(end).trim();
  }

  /** Passes on one answer's pieces, without its thoughts. `end` is told whether the answer is whole. */
  filter(emit: (piece: string) => void): { push(piece: string): void; end(isWhole: boolean): void } {
    const expected = this.unopened === 'maybe' ? this.thinksFirst : this.unopened === 'always';
    let waits = expected !== false;
    let held: string[] | undefined = [];
    let timer: NodeJS.Timeout | undefined;
    const release = (): void => {
      if (!held) return;
      const text = held.join('');
      const end = endOfThoughts(text, this.unopened !== 'never');
      if (end === undefined || (end === 0 && waits)) return;
      const rest = text.slice(end).trimStart();
      if (OPEN.startsWith(rest)) return;
      const pieces = rest === text ? held : [rest];
      held = undefined;
      pieces.forEach((piece) => emit(piece));
    };
    const stopWaiting = (): void => {
      waits = false;
      release();
    };
    return {
      push(piece) {
        if (!held) return emit(piece);
        if (expected === undefined) timer ??= setTimeout(stopWaiting, PATIENCE_MS);
        held.push(piece);
        release();
      },
      end(isWhole) {
        clearTimeout(timer);
        if (isWhole || expected === undefined) stopWaiting();
      },
    };
  }
}
