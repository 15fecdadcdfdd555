import { applyDecorators, Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import type { z } from 'zod';
import type { Caller } from '#auth';
import type { Message, Metadata } from '#protocol';
import type { Content } from './content.js';
import type { Language } from './language/language.js';
import type { TaskContext } from './task-context.js';

/**
 * What running a skill twice would do. `none`: nothing. `keyed`: nothing, because its effects happen in steps that
 * use their idempotency key. `unknown`: it must not happen.
 */
export type Effects = 'none' | 'keyed' | 'unknown';

/** What `@Agent` takes. The agent's card is made from it. */
export interface AgentOptions {
  /** Lower-case letters, digits and hyphens. It is part of the agent's URL. */
  name: string;
  description: string;
  version?: string;
  /** The skills that it delegates to, as `skill` or `agent/skill`; `*` is any. Enrolment grants these. */
  calls?: string[];
  /** Media types, with wildcards. The default is any. */
  inputModes?: string[];
  outputModes?: string[];
  extensions?: { uri: string; description?: string; required?: boolean; params?: Metadata }[];
  provider?: { organization: string; url: string };
  documentationUrl?: string;
  /** Executions at once per replica, in place of `MAX_CONCURRENT_RUNS`. */
  concurrency?: number;
  /** `false` starts a new task for a repeated `messageId`, which makes a caller's retry unsafe. */
  deduplicate?: boolean;
}

/** What `@Skill` takes. */
export interface SkillOptions<Input = unknown> {
  id: string;
  name?: string;
  description: string;
  tags?: string[];
  /** Requests as people would word them. The router learns from these. */
  examples?: string[];
  effects?: Effects;
  /**
   * Unless `effects` is `none`, the caller is asked first whenever words chose the skill or filled its `input`.
   * `false` says that the skill obtains consent itself. The router then gives it the request's words whole.
   */
  confirm?: boolean;
  /** Needed besides `a2a`. */
  scopes?: string[];
  /** Listed only on the extended card. */
  hidden?: boolean;
  /** `false` means that words never choose it and it is never suggested. The default is `false` only if it is `hidden`. */
  routable?: boolean;
  inputModes?: string[];
  outputModes?: string[];
  /** An object schema. It is filled from a data part or from text, and the caller is asked for the rest. */
  input?: z.ZodType<Input>;
  /** The schema of the data that the skill gives, for the card. */
  output?: z.ZodType;
  /** Reads what it can of `input` from text, overriding what is known. The chat model, if any, reads the rest. */
  parse?: (text: string, reading: Reading<Input>) => Partial<Input> | Clarification<Input> | undefined;
  /** Words the question for the fields that are still missing. */
  question?: (reading: Reading<Input>) => string;
  /** Gives `parse` the skill's previous result, so that it can read a follow-up such as "and tomorrow?". */
  remembers?: boolean;
  /** `message` answers with a bare Message instead of a task. */
  answers?: 'task' | 'message';
  concurrency?: SkillConcurrency<Input>;
}

/**
 * At most `limit` tasks of the skill with one key run at once, across all replicas and tenants. A task that is parked,
 * or waits for an answer, is not running.
 *
 * @example
 * concurrency: { limit: 1, key: (input) => input.account }
 */
export interface SkillConcurrency<Input = unknown> {
  limit: number;
  /** Gets the validated input. Unset, all of the skill's tasks have one key. */
  key?: (input: Input, caller: Caller) => string | number;
}

/** What a skill's `parse` and `question` know while its input is being filled. */
export interface Reading<Input> {
  /** What earlier messages gave. */
  known: Partial<Input>;
  /** The required fields that they did not give. */
  missing: (keyof Input & string)[];
  /** Whether the text answers a question, so that a bare value may stand for a missing field. */
  answering: boolean;
  language: Language;
  /** When the message arrived. */
  now: Date;
  /** Where "today" is read: the `TIME_ZONE` setting. */
  timeZone: string;
  /** What came with the text. If the skill declares `inputModes`, its parser also gets a message of files alone. */
  files?: Content['files'];
  /** For a skill that `remembers`: what it last gave this caller in this conversation. */
  previous?: Content;
}

/**
 * A parser's verdict that the text is ambiguous. The caller is asked, and no model guesses.
 *
 * @example
 * parse: (text) => (text.includes('01/02') ? new Clarification('January 2, or February 1?') : undefined)
 */
export class Clarification<Input = unknown> {
  constructor(
    readonly question: string,
    readonly understood: Partial<Input> = {},
  ) {}
}

/** A skill with its code, as `dynamicSkills` gives one. */
export interface SkillDefinition extends SkillOptions {
  /** Gives an `Output`, an async iterable of them to stream, or nothing. */
  run(task: TaskContext<unknown>): unknown;
}

/** What an agent's class may implement besides its `@Skill` methods. */
export interface AgentHooks {
  /** Picks the skill for a message that names none, or one that the agent does not have. */
  chooseSkill?(message: Message): string | undefined;
  /** Skills that come and go at run time. Without a caller, those that the public card may show. */
  dynamicSkills?(caller?: Caller): Promise<SkillDefinition[]>;
  /**
   * Given the results of a failed task's steps, names the steps and calls that its retry takes up again although the
   * skill went on from them. Nothing else that was recorded may rest on their outcomes.
   */
  redoneOnRetry?(steps: ReadonlyMap<string, unknown>): string[];
  /**
   * Set by an agent whose steps never take a step or make a call within them, and whose code throws nothing that it
   * does not catch. Its skills then run without an async context, which on Node 20 slows every promise in the process.
   */
  readonly needsNoAsyncContext?: boolean;
}

export const AgentMetadata = DiscoveryService.createDecorator<AgentOptions>();
export const SkillMetadata = DiscoveryService.createDecorator<SkillOptions>();

/**
 * Makes a provider an A2A agent, with its own card and endpoints.
 *
 * @example
 * ```ts
 * \@Agent({ name: 'crier', description: 'Says things loudly' })
 * class CrierAgent {}
 * ```
 */
export function Agent(options: AgentOptions): ClassDecorator {
  return applyDecorators(Injectable(), AgentMetadata(options));
}

/**
 * Makes a method of an agent a skill. It takes a `TaskContext`, and what it returns is the task's result.
 *
 * @example
 * ```ts
 * \@Skill({ id: 'shout', description: 'Shouts a text', examples: ['Shout the news'], effects: 'none' })
 * shout(task: TaskContext) {
 *   return task.text.toUpperCase();
 * }
 * ```
 */
export function Skill<Input>(options: SkillOptions<Input>): MethodDecorator {
  return SkillMetadata(options as SkillOptions);
}
