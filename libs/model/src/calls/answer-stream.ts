import type { LanguageModelV3Content, LanguageModelV3StreamPart } from '@ai-sdk/provider';
import { type Answer, tokens } from '../contract/answer.js';

export type StreamPart = LanguageModelV3StreamPart;
type Written = Extract<LanguageModelV3Content, { type: 'text' | 'reasoning' }>;

/**
 * Folds a stream into its answer, and passes on the text and thoughts that come before any other content. The rest
 * waits until the answer is recorded, so that no tool acts on a call that a rerun would not see.
 */
export class AnswerCollector {
  readonly answer: Answer = { content: [], finishReason: { unified: 'error', raw: undefined }, usage: tokens() };
  private readonly open = new Map<string, { block: Written; isLive: boolean }>();
  private held = false;

  constructor(private readonly onPart: (part: StreamPart) => void) {}

  add(part: StreamPart): void {
    const { answer } = this;
    switch (part.type) {
      case 'text-start':
      case 'text-delta':
      case 'text-end':
        return this.write('text', part);
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end':
        return this.write('reasoning', part);
      case 'tool-call':
      case 'tool-result':
      case 'tool-approval-request':
      case 'file':
      case 'source':
        // A citation acts on nothing, and comes in the midst of the text.
        if (part.type === 'source' && !this.held) this.onPart(part);
        else this.held = true;
        return void answer.content.push(part);
      case 'response-metadata':
        return void (answer.response = { id: part.id, modelId: part.modelId });
      case 'finish':
        return void Object.assign(answer, {
          finishReason: part.finishReason,
          usage: part.usage,
          providerMetadata: part.providerMetadata,
        });
      default:
    }
  }

  private write(type: Written['type'], part: Extract<StreamPart, { type: `${Written['type']}-${string}` }>): void {
    const key = `${type} ${part.id}`;
    let open = this.open.get(key);
    if (!open || part.type.endsWith('-start')) {
      this.open.set(key, (open = { block: { type, text: '' }, isLive: !this.held }));
      this.answer.content.push(open.block);
    }
    if ('delta' in part) open.block.text += part.delta;
    open.block.providerMetadata = part.providerMetadata ?? open.block.providerMetadata;
    if (open.isLive) this.onPart(part);
  }
}

/** The stream of a recorded answer. With `begun`, only what a collector has not passed on. */
export function* partsOf(
  { content, response, usage, finishReason, providerMetadata }: Answer,
  begun: boolean,
): Iterable<StreamPart> {
  let skipping = begun;
  for (const [index, block] of content.entries()) {
    skipping &&= block.type === 'text' || block.type === 'reasoning' || block.type === 'source';
    if (skipping) continue;
    if (block.type !== 'text' && block.type !== 'reasoning') {
      yield block;
      continue;
    }
    const about = { id: `recorded-${index}`, providerMetadata: block.providerMetadata };
    yield { type: `${block.type}-start`, ...about };
    yield { type: `${block.type}-delta`, delta: block.text, ...about };
    yield { type: `${block.type}-end`, ...about };
  }
  yield { type: 'response-metadata', ...response };
  yield { type: 'finish', usage, finishReason, providerMetadata };
}
