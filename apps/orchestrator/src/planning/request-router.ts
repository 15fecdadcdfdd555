import { Injectable, Logger } from '@nestjs/common';
import { type Caller, hasScope } from '#auth';
import { Settings } from '#config';
import { ChatModel, EmbeddingModel } from '#model';
import { type PreviousTurn, Router, type Routing, type SkillName } from '#routing';
import type { Decision } from '../run-state/run-record.js';
import { type Offer, RoutableSkills } from './routable-skills.js';

/** Who asks. A task is one, and makes its signal only if it is read. */
interface Asker {
  readonly caller: Caller;
  readonly signal?: AbortSignal;
}

export type CallerRouting = Routing & Pick<Decision, 'missingScopes'>;

/** Routes among the skills that a caller may use, and notices a request for one that the caller may not. */
@Injectable()
export class RequestRouter {
  private readonly byWords = new Router();
  private readonly withModels?: Router;

  constructor(
    private readonly routable: RoutableSkills,
    chat: ChatModel,
    embeddings: EmbeddingModel,
    settings: Settings,
  ) {
    if (!chat.available && !embeddings.available) return;
    const logger = new Logger(Router.name);
    this.withModels = new Router({
      chat,
      embeddings,
      chatTimeoutMs: settings.ROUTING_MODEL_TIMEOUT,
      embeddingTimeoutMs: settings.ROUTING_EMBEDDING_TIMEOUT,
      onError: (error) => logger.warn(String(error)),
    });
  }

  /** With `agent`, only that agent's skills are candidates. */
  async route(
    asker: Asker,
    text: string,
    { agent, previous }: { agent?: string; previous?: PreviousTurn } = {},
  ): Promise<CallerRouting> {
    const { usable, all } = await this.routable.of(asker.caller, agent);
    if (usable !== all) {
      // Left to the usable skills, a request for a forbidden one would go to the next best, and do something else.
      const screened = permitted(await this.byWords.route(text, { skills: all, previous }), all, asker.caller);
      if (screened.missingScopes) return screened;
    }
    if (!this.withModels) return this.byWords.route(text, { skills: usable, previous });
    return this.withModels.route(text, { skills: usable, previous, signal: asker.signal });
  }
}

/** Takes the forbidden skills out of a routing, and names the scopes of those that it would have run or proposed. */
function permitted(routing: Routing, offers: readonly Offer[], caller: Caller): CallerRouting {
  const lacking = (name: SkillName) => {
    const offer = offers.find(({ agent, skill }) => agent === name.agent && skill === name.skill);
    return offer?.scopes.filter((scope) => !hasScope(caller, scope)) ?? [];
  };
  const wanted = [...routing.selected, ...routing.questions.flatMap(({ options }) => options.slice(0, 1))];
  const missingScopes = [...new Set(wanted.flatMap(lacking))];
  if (missingScopes.length === 0) return routing;
  const allowed = (name: SkillName) => lacking(name).length === 0;
  return {
    selected: routing.selected.filter(allowed),
    questions: routing.questions.filter(({ options }) => options.every(allowed)),
    candidates: routing.candidates.filter(allowed),
    declined: routing.declined.filter(allowed),
    unserved: routing.unserved,
    notes: routing.notes,
    missingScopes,
  };
}
