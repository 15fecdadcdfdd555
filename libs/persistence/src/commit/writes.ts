import type { JsonText } from '#protocol';
import type { TaskRow } from './task-row.js';

/** What the group commit takes. Each write is applied whole or not at all. */
export type TaskWrite = Opening | Append;

interface Write {
  id: string;
  /** The chain of agents behind the write, for its audit rows. */
  actors: string;
  audit: AuditRow[];
  webhook?: NewPushConfig;
  /** The size of the inline files that were cut out of its entries, which still counts towards the task's. */
  cutSize?: number;
}

/** Creates a task with its first entry, unless a task already has that message key. */
export interface Opening extends Write, Body, Partial<Lease> {
  kind: 'opening';
  task: TaskRow;
  state: string;
  at: string;
  messageKey?: string;
}

export interface Body {
  /** JSON on one line. */
  body: string;
  /** The same in pieces, which spares searching it for inline files. */
  json?: JsonText;
}

/** Adds to the log of a task that has not ended, or records the undoing of one that has. */
export interface Append extends Write, Partial<Lease> {
  kind: 'append';
  /** Where the writer believes the task to stand. A cancellation has none: it applies wherever the task is. */
  expected?: { fence: number; seq: number };
  entries: NewEntry[];
  /** The new status, if the entries hold one. */
  state?: string;
  at?: string;
  openCalls?: boolean;
  /** `turn` starts a new run, held by `worker` or queued without one. `wait` and `end` give the lease up. `undo` keeps it. */
  lease: 'keep' | 'turn' | 'wait' | 'end' | 'undo';
  /** With `wait`, parks the task until then, or `infinity`. */
  wakeAt?: string;
  undo?: 'pending' | 'done' | 'failed';
}

export interface Lease {
  worker: string;
  leaseMs: number;
}

export interface NewEntry extends Body {
  type: string;
  messageKey?: string;
  artifactId?: string;
}

export interface AuditRow {
  action: string;
  /** JSON on one line. */
  detail?: string;
}

export interface NewPushConfig {
  id: string;
  /** The protocol version in which it is delivered. */
  version: string;
  /** Its URL and credentials, encrypted. */
  encrypted: string;
}

export function sizeOf(write: TaskWrite): number {
  return write.kind === 'opening' ? write.body.length : write.entries.reduce((sum, { body }) => sum + body.length, 0);
}
