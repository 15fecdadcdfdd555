import { ClassifierCache } from './classifier/classifier-cache.js';
import type { Ranking } from './classifier/ranking.js';
import { gistOf } from './classifier/text.js';
import type { RouteOptions, Routing } from './contract/routing.js';
import type { RoutableSkill } from './contract/skill.js';
import { choiceOf, decide } from './decision.js';
import { decideByModel } from './model-decision.js';
import { divide } from './request/divide.js';
import { inConversation, skillsOf } from './request/follow-up.js';
import { readIntents } from './request/intents.js';
import type { Reading } from './request/reading.js';
import { unservedIn } from './request/unserved.js';
import { amidConversation } from './small-talk/amid-conversation.js';
import { SmallTalkRecognizer } from './small-talk/recognizer.js';
import type { Embedder } from './stages/card-vectors.js';
import { type Chat, chatStage, type ChatStage } from './stages/chat-stage.js';
import { EmbeddingStage } from './stages/embedding-stage.js';
import { StageError } from './stages/stage.js';

export interface RouterOptions {
  readonly embeddings?: Embedder;
  readonly chat?: Chat;
  /** How long a request waits for each model before it goes on without. */
  readonly embeddingTimeoutMs?: number;
  readonly chatTimeoutMs?: number;
  /** Told why a model failed, which may be more than a caller should read in `notes`. */
  readonly onError?: (error: unknown) => void;
}

const CANDIDATES = 5;
const SHORTLIST = 10;

/** Decides which skills serve a request: by words, then by embeddings, then by a chat model. Keep one per app. */
export class Router {
  private readonly classifiers = new ClassifierCache();
  private readonly smallTalk = new SmallTalkRecognizer(this.classifiers);
  private readonly embeddings?: EmbeddingStage;
  private readonly chat?: ChatStage;

  constructor(private readonly options: RouterOptions = {}) {
    const { embeddings, chat, embeddingTimeoutMs = 5000, chatTimeoutMs = 30_000 } = options;
    if (embeddings?.available) this.embeddings = new EmbeddingStage(embeddings, embeddingTimeoutMs);
    if (chat?.available) this.chat = chatStage(chat, chatTimeoutMs);
  }

  async route(text: string, { skills, previous, signal }: RouteOptions): Promise<Routing> {
    const notes: string[] = [];
    const nothing = { selected: [], questions: [], candidates: [], declined: [], notes };
    if (!text.trim()) return nothing;
    const attempt = async <Value>(model: string, stage: () => Promise<Value> | undefined) => {
      try {
        return await stage();
      } catch (error) {
        signal?.throwIfAborted();
        if (!(error instanceof StageError)) this.options.onError?.(error);
        const cause = error instanceof StageError ? error.message : 'is down or gave no valid answer';
        notes.push(`The ${model} model ${cause}, so routing fell back to the stage before it.`);
        return undefined;
      }
    };

    const classifier = await this.classifiers.for(skills);
    const known = new Map<string, Ranking>();
    const classify = (part: string) => known.get(part) ?? known.set(part, classifier.classify(part)).get(part)!;
    const { whole, clauses } = divide(text, classify);
    const texts = new Set([whole, ...clauses.map((clause) => gistOf(clause.text))]);
    const byWords = new Map(Array.from(texts, (part) => [part, classify(part)]));

    const wholeByWords = byWords.get(whole)!;
    const chatter = await this.smallTalk.recognize(text, skills, wholeByWords.best !== undefined);
    const smallTalk = chatter && previous ? amidConversation(chatter, text, skillsOf(previous, skills)) : chatter;
    if (smallTalk) {
      const candidates = candidatesOf(wholeByWords, skills).map((match) => choiceOf(match, 'classifier'));
      return { ...nothing, candidates, smallTalk };
    }
    if (skills.length === 0) return nothing;

    const byMeaning = await attempt('embedding', () => this.embeddings?.sharpen(byWords, skills, signal));
    const rankings = byMeaning ?? byWords;
    const method = byMeaning ? 'embeddings' : 'classifier';
    const overall = rankings.get(whole)!;
    const ranked = clauses.map((clause) => ({ ranking: rankings.get(gistOf(clause.text))!, ...clause }));
    const alone = readIntents({ text, whole: overall, clauses: ranked });
    const reading = previous ? inConversation(alone, text, previous, skills) : alone;

    const byModel = await attempt('chat', async () => {
      if (!this.chat) return undefined;
      const shortlist = shortlistOf(reading, [...rankings.values()], { skills, previous });
      if (shortlist.length === 0) return undefined;
      return decideByModel(text, reading.intents, await this.chat(text, { skills: shortlist, previous, signal }));
    });
    // That no card fits is no reason to end a conversation.
    const stays = reading.intents[0]?.stays && byModel?.selected.length === 0 && byModel.questions.length === 0;
    const decision = byModel && !stays ? byModel : decide(text, reading.intents, method);
    // A model that found more to do than the words did may have found a skill for such a part.
    const intents = decision.selected.length + decision.questions.length;
    const served = reading.intents.map(({ match }) => match.skill);
    const unserved =
      intents > 0 && intents <= served.length && clauses.length > 1 && !reading.intents[0]?.stays
        ? unservedIn(ranked, served)
        : [];
    return {
      selected: decision.selected,
      questions: decision.questions,
      ...(unserved.length > 0 && { unserved }),
      candidates: candidatesOf(overall, skills).map((match) => choiceOf(match, method)),
      declined: reading.declined.map((match) => choiceOf(match, method)),
      notes,
    };
  }
}

/** Skills with no evidence at all fill the list, so that a rejection always has something to suggest. */
function candidatesOf({ matches }: Ranking, skills: readonly RoutableSkill[]) {
  const best = matches.slice(0, CANDIDATES);
  const others = skills.slice(0, CANDIDATES).filter((skill) => !best.some((match) => match.skill === skill));
  return [...best, ...others.map((skill) => ({ skill, confidence: 0 }))].slice(0, CANDIDATES);
}

/** The likeliest skills for the request or any part of it, without those that the user declined. */
function shortlistOf({ intents, declined }: Reading, rankings: Ranking[], { skills, previous }: RouteOptions) {
  const matches = rankings.flatMap(({ matches }) => matches).sort((a, b) => b.confidence - a.confidence);
  const shortlist = new Set([
    ...intents.map(({ match }) => match.skill),
    ...(previous ? skillsOf(previous, skills) : []),
    ...matches.map(({ skill }) => skill),
    ...skills.slice(0, SHORTLIST),
  ]);
  for (const { skill } of declined) shortlist.delete(skill);
  return [...shortlist].slice(0, SHORTLIST);
}
