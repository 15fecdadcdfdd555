import type { TaskContext } from '#agent';
import type { Artifacts } from '../execution/artifacts.js';
import type { Run } from '../execution/execution.js';
import type { Replay } from '../execution/replay.js';

/** The run that makes a call. */
export interface Parent {
  run: Run;
  task: Pick<TaskContext<unknown>, 'ask' | 'progress' | 'language'>;
  artifacts: Artifacts;
  replay: Replay;
}
