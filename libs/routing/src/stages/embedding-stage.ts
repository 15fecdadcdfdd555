import { TaskCancelledError, timeout, TimeoutStrategy } from 'cockatiel';
import { languageOf } from '#agent';
import { type Ranking, rankingOf } from '../classifier/ranking.js';
import { highest, kernel, sharesOf } from '../classifier/ridge.js';
import type { RoutableSkill } from '../contract/skill.js';
import { CardVectors, type EmbeddedCard, type Embedder, TextVectors } from './card-vectors.js';
import { type ModelTraits, PROBES, traitsOf } from './probes.js';
import { deadline, StageError } from './stage.js';
import { dot } from './vectors.js';

const NEAREST_CARDS = 10;
const NEIGHBOURS = 64;
/** Unrelated texts that look this alike leave no room to tell related ones apart. */
const MAX_FLOOR = 0.97;

// Fitted like the classifier's weights, over three embedding models; see docs/routing.md.
const scoreOf = (words: number, likeness: number, share: number) =>
  0.27 * words + 7.6 * likeness + 5 * Math.sqrt(Math.max(0, share));
const noneScore = (skills: number) => 4.7 + 0.56 * Math.log(Math.max(3, skills));

/** Sharpens the classifier's rankings with what texts mean, whatever their words. */
export class EmbeddingStage {
  private readonly requests: TextVectors;
  private readonly cards: CardVectors;
  private readonly inTime: ReturnType<typeof deadline>;
  private traits?: ModelTraits;

  constructor(
    private readonly model: Embedder,
    private readonly timeoutMs: number,
  ) {
    this.requests = new TextVectors(model, 1000);
    this.cards = new CardVectors(model);
    this.inTime = deadline(timeoutMs);
  }

  /** A better ranking for each of a request's texts, of which the first is the whole. */
  async sharpen(
    rankings: ReadonlyMap<string, Ranking>,
    skills: readonly RoutableSkill[],
    signal?: AbortSignal,
  ): Promise<Map<string, Ranking>> {
    const texts = [...rankings.keys()];
    const language = languageOf(texts[0] ?? '');
    const { traits, vectors } = await this.inTime(async (signal) => {
      this.traits ??= traitsOf(await this.model.embed(PROBES, signal));
      if (language === 'zh' && !this.traits.readsChinese) throw new StageError('does not read Chinese');
      return { traits: this.traits, vectors: await this.requests.of(texts, signal) };
    }, signal);
    const cards = await this.cardsOf(skills, signal);

    return new Map(
      [...rankings].map(([text, ranking], at) => {
        const vector = vectors[at]!;
        const floor = traits.floorOf(vector, language);
        const usable = vector.length === traits.dimensions && floor < MAX_FLOOR && dot(vector, vector) > 0;
        if (!usable) throw new StageError('gave vectors that tell nothing apart');
        return [text, fuse(ranking, skills, evidenceOf(vector, floor, cards))];
      }),
    );
  }

  private async cardsOf(skills: readonly RoutableSkill[], signal?: AbortSignal): Promise<EmbeddedCard[]> {
    try {
      return await timeout(this.timeoutMs, TimeoutStrategy.Aggressive).execute(() => this.cards.of(skills), signal);
    } catch (error) {
      throw error instanceof TaskCancelledError ? new StageError('is still reading the cards') : error;
    }
  }
}

/** For each card, its likeness to the request and its share in rebuilding it, as `TermSpace` finds them for words. */
function evidenceOf(request: Float32Array, floor: number, cards: readonly EmbeddedCard[]) {
  const cosine = (a: Float32Array, b: Float32Array) => (dot(a, b) - floor) / (1 - floor);
  const likeness = cards.map(({ whole }) => cosine(request, whole));
  const nearest = highest(likeness, NEAREST_CARDS);
  const passages = nearest.flatMap((card) =>
    cards[card]!.passages.map((passage) => ({ ...passage, card, similarity: kernel(cosine(request, passage.vector)) })),
  );
  const neighbours = passages.sort((a, b) => b.similarity - a.similarity).slice(0, NEIGHBOURS);

  const size = neighbours.length;
  const between = new Float32Array(size * size);
  for (let row = 0; row < size; row++) {
    for (let column = row; column < size; column++) {
      const similarity = kernel(cosine(neighbours[row]!.vector, neighbours[column]!.vector));
      between[row * size + column] = between[column * size + row] = similarity;
    }
  }
  const shares = new Map(nearest.map((card) => [card, 0]));
  const toRequest = neighbours.map(({ similarity }) => similarity);
  sharesOf(toRequest, between).forEach((share, at) => {
    const { card, vote } = neighbours[at]!;
    shares.set(card, shares.get(card)! + share * vote);
  });
  return { likeness, shares };
}

function fuse(words: Ranking, skills: readonly RoutableSkill[], { likeness, shares }: ReturnType<typeof evidenceOf>) {
  const byWords = new Map(words.matches.map((match) => [match.skill, match]));
  const scored = skills.flatMap((skill, card) => {
    const match = byWords.get(skill);
    if (!match && !shares.has(card)) return [];
    const score = scoreOf(match?.score ?? 0, likeness[card]!, shares.get(card) ?? 0);
    return { named: false, ...match, skill, score };
  });
  return rankingOf(scored, noneScore(skills.length));
}
