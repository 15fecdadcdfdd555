import type { Part } from '#protocol';
import type { Choice, Intent, Routing } from '#routing';
import type { CallRecord } from '#runtime';

/** A caller's own choice is a method besides the router's. */
export type PlannedIntent = Omit<Intent, 'method'> & { method: Choice['method'] | 'explicit' };

export interface Decision extends Omit<Routing, 'selected'> {
  selected: readonly PlannedIntent[];
  /** What the caller lacks for a part of the request, which is therefore not selected. */
  missingScopes?: readonly string[];
  /** The orchestrator's own answer to small talk. */
  reply?: string;
  /** The conversation to continue at each agent that has named its own. */
  contexts?: Record<string, string>;
}

/** A step, as far as it is known before it runs. */
export interface StepOutline {
  id: string;
  agent?: string;
  /** For a step that waits, the kind of wait. */
  skill: string;
  wait?: WaitKind;
  needs: readonly string[];
}

export type WaitKind = 'sleep' | 'approval' | 'callback';

/** The version of a workflow that a run began with. It holds the definition, so it outlives an edit or a deletion. */
export interface WorkflowSnapshot {
  name: string;
  version: number;
  definition: unknown;
  outline: StepOutline[];
}

export interface StepError {
  code: string;
  message: string;
  agent?: string;
  step?: string;
}

/** What happened to a step, where no call says it. */
export type StepNote =
  { kind: 'skipped' } | { kind: 'repeated'; items: number } | { kind: 'failed'; error: StepError; tolerated: boolean };

/**
 * Everything that a run records with `task.step`, under the key `kind:id`. A call's key is its step's id. This is a
 * stored form: change it only in ways that still read what is stored.
 */
export interface Recorded {
  routing: Decision;
  /** What an answer to the router's question settled. */
  reading: Pick<Decision, 'selected' | 'questions' | 'missingScopes'>;
  /** The decision once its questions are answered. */
  plan: Decision;
  workflow: WorkflowSnapshot;
  input: Record<string, unknown>;
  note: StepNote;
  /** A step has begun to wait, under this key. */
  waiting: { wait: WaitKind; key: string; at: string };
  waited: { wait: WaitKind; parts: Part[]; at: string };
}

/** The id of the run as a whole. When a workflow is all that runs, its steps keep their own ids. */
export const WHOLE = '';

/** Holds the answer and the output of a workflow that is the whole run. No step can have this id. */
export const OUTPUT_ARTIFACT = 'workflow:output';

export const recordKey = (kind: keyof Recorded, id = WHOLE) => `${kind}:${id}`;
export const partId = (id: string, part: string) => (id === WHOLE ? part : `${id}.${part}`);
export const undoId = (id: string) => `${id}:undo`;
export const itemId = (id: string, index: number) => `${id}[${index}]`;

/**
 * What a retry of a failed run takes up again: each step whose failure stopped what needs it. An optional step that
 * failed stays failed, since later steps have built on that.
 */
export function redoneOnRetry(steps: ReadonlyMap<string, unknown>): string[] {
  const failed = [...steps].filter(([key, value]) => {
    const note = key.startsWith(recordKey('note')) ? (value as StepNote) : undefined;
    return note?.kind === 'failed' && !note.tolerated;
  });
  const ids = failed.map(([key]) => key.slice(recordKey('note').length));
  return ids.flatMap((id) => [id, recordKey('note', id), recordKey('waiting', id)]);
}

/** Reads what a run has recorded. */
export class RunRecord {
  constructor(
    private readonly steps: ReadonlyMap<string, unknown>,
    readonly calls: ReadonlyMap<string, CallRecord>,
  ) {}

  get<Kind extends keyof Recorded>(kind: Kind, id = WHOLE): Recorded[Kind] | undefined {
    return this.steps.get(recordKey(kind, id)) as Recorded[Kind] | undefined;
  }

  get decision(): Decision | undefined {
    return this.get('plan') ?? this.get('routing');
  }
}
