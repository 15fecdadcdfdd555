import type { TaskState } from '#persistence';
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
} as const satisfies Record<TaskState, WireState>;

export type { TaskState };
export type WaitingState = 'input-required' | 'auth-required';
export type TerminalState = 'completed' | 'failed' | 'canceled' | 'rejected';

const STATES = Object.fromEntries(Object.entries(WIRE_STATES).map(([state, wire]) => [wire, state])) as Record<
  WireState,
  TaskState
>;

export function stateOf(wire: WireState): TaskState {
  return STATES[wire];
}

const TRANSITIONS: Record<TaskState, readonly TaskState[]> = {
  submitted: ['working', 'failed', 'canceled'],
  working: ['working', 'input-required', 'auth-required', 'completed', 'failed', 'canceled', 'rejected'],
  'input-required': ['submitted', 'working', 'canceled'],
  'auth-required': ['submitted', 'working', 'canceled'],
  completed: [],
  failed: [],
  canceled: [],
  rejected: [],
};

export function canMove(from: TaskState, to: TaskState): boolean {
  return TRANSITIONS[from].includes(to);
}

export function isTerminal(state: TaskState): state is TerminalState {
  return TRANSITIONS[state].length === 0;
}

export function isWaiting(state: TaskState): state is WaitingState {
  return state === 'input-required' || state === 'auth-required';
}

/** Whether the agent has nothing more to do, for now or for good. */
export function isAtRest(state: TaskState): state is WaitingState | TerminalState {
  return state !== 'submitted' && state !== 'working';
}
