import { Classifier } from './classifier.js';
import type { Choice, RouteOptions, Routing } from './routing.js';

export interface RouterOptions {
  /** `#model`'s EmbeddingModel. */
  readonly embeddings?: { readonly available: boolean };
  /** `#model`'s ChatModel. */
  readonly chat?: { readonly available: boolean };
}

/** Decides which skills serve a request. Keep one for the life of the app. */
export class Router {
  constructor(readonly options: RouterOptions = {}) {}

  async route(text: string, { skills }: RouteOptions): Promise<Routing> {
    const candidates = new Classifier(skills)
      .rank(text)
      .slice(0, 5)
      .map(({ skill: { agent, skill }, confidence }): Choice => {
        return { agent, skill, confidence, method: 'classifier', reason: 'Its card is the closest' };
      });
    const selected = candidates
      .slice(0, 1)
      .filter(({ confidence }) => confidence >= 0.3)
      .map((choice) => ({ ...choice, id: 'step1', text, needs: [] }));
    return { selected, questions: [], candidates, declined: [], notes: [] };
  }
}
