import { types } from 'node:util';
import type { z } from 'zod';
import {
  type AgentDeclaration,
  type AgentHooks,
  type AgentOptions,
  Content,
  isRoutable,
  type SkillDefinition,
} from '#agent';
import type { Caller } from '#auth';
import type { Message } from '#protocol';
import type { SkillMatcher } from './skill-matcher.js';

type AgentInstance = AgentHooks & Record<string, SkillDefinition['run']>;

/** An agent that this app serves. */
export class HostedAgent {
  readonly name: string;
  readonly options: AgentOptions & { version: string; deduplicate: boolean };
  /** Those that its methods declare. */
  readonly skills: SkillDefinition[];
  /** Those that a message which names no skill may reach. If none is routable, naming the agent is enough. */
  private readonly routable: SkillDefinition[];
  private readonly methods: Map<string, string>;

  /** `instance` is asked for late, because Nest builds the catalog before the agents. */
  constructor(
    { skills, version = '1.0.0', deduplicate = true, ...options }: AgentDeclaration,
    private readonly instance: () => AgentInstance,
    private readonly matcher: SkillMatcher,
  ) {
    this.name = options.name;
    this.options = { ...options, version, deduplicate };
    this.methods = new Map(skills.map(({ id, method }) => [id, method]));
    this.skills = skills.map(({ method, ...skill }) => ({ ...skill, run: (task) => instance()[method]!(task) }));
    this.routable = this.skills.some(isRoutable) ? this.skills.filter(isRoutable) : this.skills;
  }

  /** Whether this replica's code can have the skill. Dynamic skills are known only for a given caller. */
  mayHaveSkill(id: string): boolean {
    return this.skills.some((skill) => skill.id === id) || this.instance().dynamicSkills !== undefined;
  }

  get needsAsyncContext(): boolean {
    return !this.instance().needsNoAsyncContext;
  }

  /** Whether the skill is an `async` function or generator. A dynamic one is taken to be. */
  isAsync({ id }: SkillDefinition): boolean {
    const method = this.methods.get(id);
    return method === undefined || types.isAsyncFunction(this.instance()[method]);
  }

  redoneOnRetry(steps: ReadonlyMap<string, unknown>): string[] {
    return this.instance().redoneOnRetry?.(steps) ?? [];
  }

  async skillsFor(caller?: Caller): Promise<SkillDefinition[]> {
    return [...this.skills, ...((await this.instance().dynamicSkills?.(caller)) ?? [])];
  }

  /** The skill with that id. Failing that, the one that the agent's hook picks for the task's first message. */
  async findSkill(id: unknown, caller: Caller, message: Message): Promise<SkillDefinition | undefined> {
    const hasId = (skill: SkillDefinition): boolean => skill.id === id;
    const named = this.skills.find(hasId) ?? (await this.skillsFor(caller)).find(hasId);
    return named ?? this.skills.find((skill) => skill.id === this.instance().chooseSkill?.(message));
  }

  /** The id of the skill for a message that names none: by the shape of its data, or else by its text. */
  chooseSkill(message: Message): string {
    const first = this.routable[0]!.id;
    const chosen = this.instance().chooseSkill?.(message);
    if (chosen !== undefined || this.routable.length === 1) return chosen ?? first;
    const { data, text } = new Content(message.parts);
    return this.fittingData(data) ?? (text ? this.matcher.match(this.name, this.routable, text) : undefined) ?? first;
  }

  /** Whether the words of a message that names no skill had a say in choosing this one. */
  choseByWords(skill: SkillDefinition, message: Message): boolean {
    const { data, text } = new Content(message.parts);
    if (this.skills.length === 1 || !text.trim()) return false;
    if (this.instance().chooseSkill?.(message) !== undefined) return true;
    return this.fittingData(data) !== skill.id || !skill.input?.safeParse(data).success;
  }

  private fittingData(data: unknown): string | undefined {
    if (typeof data !== 'object' || data === null) return undefined;
    const fields = Object.keys(data);
    const scored = this.routable.map(({ id, input }) => {
      const shape = (input as z.ZodObject | undefined)?.shape ?? {};
      const shared = fields.filter((field) => Object.hasOwn(shape, field)).length;
      return { id, score: shared && shared + Number(input?.safeParse(data).success) / 2 };
    });
    return scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)[0]?.id;
  }
}
