import type { RoutableSkill, SkillName } from './skill.js';

export type Method = 'classifier' | 'embeddings' | 'model' | 'follow-up';

/** What needs no agent: the router's caller answers it. */
export type SmallTalk = 'capabilities' | 'greeting' | 'thanks' | 'farewell';

export interface Choice extends SkillName {
  readonly confidence: number;
  readonly method: Method;
  readonly reason: string;
}

/** One thing to run. */
export interface Intent extends Choice {
  /** Unique in its routing, and fit to be a step's id. */
  readonly id: string;
  /** What to send to the agent. In a plan, `textOf` fills in the results that it needs. */
  readonly text: string;
  /** Earlier intents whose results this one needs. Only a chat model's plan has any. */
  readonly needs: readonly string[];
  /**
   * Tells the agent that the caller did not name the skill: it was chosen by the request's `words`, by a doubtful
   * `guess` at them, or as the only skill of the `agent` that was named. Unset once the caller has agreed to it.
   */
  readonly chosenBy?: 'words' | 'guess' | 'agent';
}

/** What to ask before running one of `options`; `readAnswer` understands the reply. */
export interface Question {
  readonly text: string;
  readonly options: readonly Intent[];
}

/** Plain JSON, so that it can be recorded as a step. Nothing fits when `selected` and `questions` are both empty. */
export interface Routing {
  readonly selected: readonly Intent[];
  /** One for each part of the request that the router must ask about before it runs. */
  readonly questions: readonly Question[];
  /** The best five for the request as a whole, best first. */
  readonly candidates: readonly Choice[];
  /** What the user said not to do. */
  readonly declined: readonly Choice[];
  /** Parts of the request that no skill fits, beside others that one does. */
  readonly unserved?: readonly string[];
  /** Set when the request is only that. Nothing is then selected. */
  readonly smallTalk?: SmallTalk;
  /** Each stage that failed, and what stood in for it. */
  readonly notes: readonly string[];
}

/** The conversation's last turn: what was asked, and the skills that served it. */
export interface PreviousTurn {
  readonly text: string;
  readonly skills: readonly SkillName[];
}

export interface RouteOptions {
  /** The skills that this caller may use. Pass the same array until something changes. */
  readonly skills: readonly RoutableSkill[];
  readonly previous?: PreviousTurn;
  readonly signal?: AbortSignal;
}
