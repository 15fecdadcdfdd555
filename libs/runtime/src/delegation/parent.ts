import type { TaskContext } from '#agent';
import type { Artifacts } from '../execution/artifacts.js';
import type { Execution } from '../execution/execution.js';
import type { Replay } from '../execution/replay.js';
import type { Suspension } from '../execution/suspension.js';

/** The execution that makes a call. */
export interface Parent {
  execution: Execution;
  task: Pick<TaskContext<unknown>, 'ask' | 'progress' | 'language'>;
  artifacts: Artifacts;
  replay: Replay;
  suspension: Suspension;
}
