import type { TaskState } from '#api';

export const TASK_STATES: readonly TaskState[] = [
  'submitted',
  'working',
  'input-required',
  'auth-required',
  'completed',
  'failed',
  'canceled',
  'rejected',
];

const isWaiting = (state?: string) => state === 'input-required' || state === 'auth-required';
export const isOpen = (state?: string) => state === 'submitted' || state === 'working' || isWaiting(state);
