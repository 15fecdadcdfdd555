import type { StreamPart } from '../calls/answer-stream.js';

const OPEN = '<think>';
const CLOSE = '</think>';
/** A closing tag that ends thoughts, unlike one that a sentence mentions after a space or a quote. */
const END_OF_THOUGHTS = /(?<![ `'"])<\/think>|<\/think>(?=\n)/;

/** Where the thoughts that some servers leave at the head of an answer end. Undefined if they have not. */
function endOfThoughts(text: string, mayBeUnopened: boolean): number | undefined {
  const isOpened = text.trimStart().startsWith(OPEN);
  const end = isOpened ? text.indexOf(CLOSE) : mayBeUnopened ? text.search(END_OF_THOUGHTS) : -1;
  if (end >= 0 && (isOpened || !text.slice(0, end).includes(OPEN))) return end + CLOSE.length;
  return isOpened ? undefined : 0;
}

/**
 * Takes thoughts out of a model's text. Some chat templates open the thoughts in the prompt, so that only `</think>`
 * marks them, and a stream cannot tell until then. So a model's stream is held until an answer has shown its habit.
 */
export class Thoughts {
  /** By the model's name. */
  private readonly thinksFirst = new Map<string | undefined, boolean>();

  constructor(
    /** Whether a server applies such templates. */
    private readonly mayBeUnopened: boolean,
    /** Whether the models think first, if the settings say. */
    private readonly stated?: boolean,
  ) {}

  without(text: string): string {
    const end = endOfThoughts(text, this.mayBeUnopened);
    return end === undefined ? '' : text.slice(end).trim();
  }

  /** A server that enforces JSON leaves no room for thoughts, so their absence there shows nothing. */
  learn(model: string, text: string, isJson: boolean): void {
    const thought = Boolean(endOfThoughts(text, this.mayBeUnopened)) && !text.trimStart().startsWith(OPEN);
    if (thought || (text && !isJson)) this.thinksFirst.set(model, thought);
  }

  /** Passes on one answer's text, without its thoughts. `end` is told whether the answer is whole. */
  filter(emit: (piece: string) => void): { push(part: StreamPart): void; end(isWhole: boolean): void } {
    let model: string | undefined;
    let thinksApart = false;
    let held: string[] | undefined = [];
    const release = (waits: boolean): void => {
      if (!held) return;
      const text = held.join('');
      const end = endOfThoughts(text, this.mayBeUnopened);
      if (end === undefined || (end === 0 && waits)) return;
      const rest = text.slice(end).trimStart();
      if (OPEN.startsWith(rest)) return;
      const pieces = rest === text ? held : [rest];
      held = undefined;
      pieces.forEach((piece) => emit(piece));
    };
    return {
      push: (part) => {
        if (part.type === 'response-metadata') [model, thinksApart] = [part.modelId, false];
        if (part.type === 'reasoning-delta') thinksApart = true;
        if (part.type !== 'text-delta' || !part.delta) return;
        if (!held) return emit(part.delta);
        held.push(part.delta);
        release(!thinksApart && (this.stated ?? this.thinksFirst.get(model) ?? this.mayBeUnopened));
      },
      end: (isWhole) => release(!isWhole),
    };
  }
}
