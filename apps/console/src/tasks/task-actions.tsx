import { isTerminal } from '#protocol/states';
import { linkTo } from '../route.js';
import { rookery } from '../session/session.js';
import { useAction } from '../ui/hooks.js';
import type { TaskStory } from './task-story.js';

/** The buttons that fit a task's state, and why the last one that was pressed failed. */
export function useTaskActions(id: string, { task, run, isOwn }: TaskStory, reload: () => void) {
  const [undo, retriedBy] = [run?.undo ?? task.undo, run?.retriedBy ?? task.retriedBy];
  const cancel = useAction(() => (isOwn ? rookery.runs : rookery.tasks).cancel(id).then(reload));
  const undoAgain = useAction(() => rookery.tasks.undo(id).finally(reload));
  const retry = useAction(async (force: boolean) => {
    if (force && !confirm('A step may have acted already, and may now act a second time. Retry it even so?'))
      return undefined;
    return linkTo(
      'tasks',
      isOwn
        ? (await rookery.runs.retry(id, { force, wait: false })).taskId
        : (await rookery.tasks.retry(id, { force })).id,
    );
  });
  const isOpen = !isTerminal(task.state);
  const mayRetry = task.state === 'failed' && !undo && !retriedBy && !task.actor;
  const buttons = (
    <>
      {isOpen && (
        <button class="danger" aria-busy={cancel.busy} onClick={() => cancel.run()}>
          Cancel the {run ? 'run' : 'task'}
        </button>
      )}
      {mayRetry && retry.error && (
        <button class="danger" onClick={() => retry.run(true)}>
          Force the retry
        </button>
      )}
      {mayRetry && (
        <button aria-busy={retry.busy} onClick={() => retry.run(false)}>
          Retry unfinished steps
        </button>
      )}
      {undo === 'failed' && (
        <button aria-busy={undoAgain.busy} onClick={() => undoAgain.run()}>
          Run the undos again
        </button>
      )}
    </>
  );
  return { buttons, problem: ((isOpen ? cancel.error : undefined) ?? retry.error ?? undoAgain.error)?.message };
}
