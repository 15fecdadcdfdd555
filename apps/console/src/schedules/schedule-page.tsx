import type { Firing } from '#api';
import { href, linkTo, type Route } from '../route.js';
import { rookery } from '../session/session.js';
import { always, useAction, useLoad } from '../ui/hooks.js';
import { Facts, Heading, Section } from '../ui/layout.js';
import { Badge, Loaded, Problem } from '../ui/states.js';
import { type Columns, noted, Table } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { ScheduleForm } from './schedule-form.js';

const HISTORY_COLUMNS: Columns<Firing> = {
  Due: ({ scheduledAt }) => <Time at={scheduledAt} />,
  Outcome: ({ outcome, taskId, reason }) =>
    noted(taskId ? <a href={linkTo('tasks', taskId)}>{outcome}</a> : outcome, reason),
  Run: ({ state }) => state && <Badge state={state} />,
};

export function SchedulePage({ id = '' }: Route) {
  const loading = useLoad((options) => rookery.schedules.get(id, options), [id], always);
  const pause = useAction((paused: boolean) => rookery.schedules.pause(id, paused).then(loading.reload));
  const remove = useAction(async () => {
    if (!confirm(`Delete the schedule ${id}? Runs that it has started go on.`)) return undefined;
    await rookery.schedules.delete(id);
    return href('schedules');
  });
  return (
    <Loaded from={loading}>
      {(schedule) => (
        <>
          <Heading title={id} badge={schedule.paused && <Badge state="paused" />}>
            <button onClick={() => pause.run(!schedule.paused)}>{schedule.paused ? 'Resume' : 'Pause'}</button>
            <button class="danger" onClick={() => remove.run()}>
              Delete
            </button>
          </Heading>
          <Problem message={(pause.error ?? remove.error)?.message} />
          <Facts
            of={{
              'Runs as': schedule.owner,
              Next: schedule.nextAt && <Time at={schedule.nextAt} />,
              Saved: <Time at={schedule.updatedAt} />,
            }}
          />
          <Section title="Definition">
            <ScheduleForm saved={schedule} onSaved={loading.reload} />
          </Section>
          <Section title="History">
            {schedule.history?.length ? (
              <Table rows={schedule.history} columns={HISTORY_COLUMNS} keyOf={({ scheduledAt }) => scheduledAt} />
            ) : (
              <p class="muted">It has not been due yet.</p>
            )}
          </Section>
        </>
      )}
    </Loaded>
  );
}
