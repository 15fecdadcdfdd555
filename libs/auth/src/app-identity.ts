export interface ScopedSkill {
  readonly id: string;
  readonly scopes?: readonly string[];
}

/** The app that this module serves. Whoever imports `AuthModule` provides it. */
export abstract class AppIdentity {
  abstract readonly name: string;
  abstract readonly agents: readonly string[];
  /** The skills that one of its agents declares. */
  abstract skillsOf(agent: string): readonly ScopedSkill[];
}
