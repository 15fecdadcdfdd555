import type { TaskContext } from '../agent/task-context.js';
import type { Artifacts } from '../runtime/artifacts.js';
import type { Replay } from '../runtime/replay.js';
import type { Run } from '../runtime/run.js';

/** The run that makes a call. */
export interface Parent {
  run: Run;
  task: Pick<TaskContext<unknown>, 'ask' | 'progress' | 'language'>;
  artifacts: Artifacts;
  replay: Replay;
}
