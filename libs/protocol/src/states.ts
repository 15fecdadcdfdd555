// The console bundles this file alone, as `#protocol/states`. It must import nothing but types.
import type { WireState } from './model.js';

export const WIRE_STATES = {
  submitted: 'TASK_STATE_SUBMITTED',
  working: 'TASK_STATE_WORKING',
  'input-required': 'TASK_STATE_INPUT_REQUIRED',
  'auth-required': 'TASK_STATE_AUTH_REQUIRED',
  completed: 'TASK_STATE_COMPLETED',
  failed: 'TASK_STATE_FAILED',
  canceled: 'TASK_STATE_CANCELED',
  rejected: 'TASK_STATE_REJECTED',
} as const satisfies Record<string, WireState>;

export const TERMINAL_STATES = ['completed', 'failed', 'canceled', 'rejected'] as const;

/** A state as the database, the metrics and the REST API name it. */
export type TaskState = keyof typeof WIRE_STATES;
export type WaitingState = 'input-required' | 'auth-required';
export type TerminalState = (typeof TERMINAL_STATES)[number];

export const STATE_NAMES = Object.keys(WIRE_STATES) as TaskState[];

const STATES = Object.fromEntries(Object.entries(WIRE_STATES).map(([state, wire]) => [wire, state])) as Record<
  WireState,
  TaskState
>;

export function stateOf(wire: WireState): TaskState {
  return STATES[wire];
}

export function isTerminal(state: TaskState): state is TerminalState {
  return (TERMINAL_STATES as readonly TaskState[]).includes(state);
}

export function isWaiting(state: TaskState | undefined): state is WaitingState {
  return state === 'input-required' || state === 'auth-required';
}

/** Whether the agent has nothing more to do, for now or for good. */
export function isAtRest(state: TaskState): state is WaitingState | TerminalState {
  return state !== 'submitted' && state !== 'working';
}
