import { useEffect, useRef, useState } from 'preact/hooks';
import { isTerminal } from '#protocol/states';
import type { Fields } from '../drafts.js';
import { linkTo } from '../route.js';
import { rookery } from '../session/session.js';
import { useAction, useLoad } from '../ui/hooks.js';
import { Dialog } from '../ui/layout.js';
import { Loaded } from '../ui/states.js';
import { findTasks, type Row, type TaskList } from './task-list.js';

const MOST_AT_ONCE = 1000;

/** A call that an agent made is retried with its run, and not by itself. */
export const BULK_ACTIONS = {
  Cancel: {
    states: ['submitted', 'working', 'input-required', 'auth-required'],
    fits: ({ state }: Row) => !isTerminal(state),
  },
  Retry: { states: ['failed'], fits: ({ state, actor }: Row) => state === 'failed' && !actor },
};

export type BulkAction = keyof typeof BULK_ACTIONS;

interface Props {
  action: BulkAction;
  filter: Fields;
  isEveryones: boolean;
  onClose: () => void;
}

async function findAll({ action, filter, isEveryones }: Props): Promise<Row[]> {
  const { states, fits } = BULK_ACTIONS[action];
  const tasks = new Map<string, Row>();
  for (const state of filter.state ? [filter.state] : states.filter((one) => isEveryones || one !== 'submitted')) {
    for (let cursor: string | null = ''; cursor !== null && tasks.size < MOST_AT_ONCE;) {
      const page: TaskList = await findTasks({ ...filter, state, cursor });
      for (const task of page.items.filter(fits)) tasks.set(task.id, task);
      cursor = page.nextCursor;
    }
  }
  return [...tasks.values()];
}

/** Acts on the tasks that were counted for the user, and on none that came since. */
export function BulkDialog(props: Props) {
  const { action, isEveryones, onClose } = props;
  const found = useLoad(() => findAll(props), []);
  const [results, setResults] = useState<{ id: string; problem?: string }[]>([]);
  const isOpen = useRef(true);
  useEffect(() => () => void (isOpen.current = false), []);
  const apply = useAction(async () => {
    const api = isEveryones ? rookery.tasks : rookery.runs;
    const retry = (id: string) => (isEveryones ? rookery.tasks.retry(id) : rookery.runs.retry(id, { wait: false }));
    for (const { id } of found.value!) {
      if (!isOpen.current) return;
      const problem = await (action === 'Cancel' ? api.cancel(id) : retry(id)).then(
        () => undefined,
        (error: Error) => error.message,
      );
      setResults((all) => [...all, { id, problem }]);
    }
  });
  const refused = results.filter(({ problem }) => problem);
  const hasBegun = apply.busy || results.length > 0;
  return (
    <Dialog title={`${action} all that the filters find`} onClose={onClose}>
      <Loaded from={found}>
        {({ length }) => (
          <>
            <p role="status">
              {hasBegun
                ? `${results.length - refused.length} of ${length} done.`
                : `${length} can be ${action === 'Cancel' ? 'canceled' : 'retried'}.`}
              {length >= MOST_AT_ONCE && ' There may be more: narrow the filters for the rest.'}
            </p>
            {refused.map(({ id, problem }) => (
              <p key={id}>
                <a href={linkTo('tasks', id)}>Refused</a>: {problem}
              </p>
            ))}
          </>
        )}
      </Loaded>
      <div class="row">
        <button class="end" onClick={onClose}>
          {apply.busy ? 'Stop' : 'Close'}
        </button>
        <button class="primary" disabled={hasBegun || !found.value?.length} onClick={() => apply.run()}>
          {action} them
        </button>
      </div>
    </Dialog>
  );
}
