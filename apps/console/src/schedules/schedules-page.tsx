import type { Schedule } from '#api';
import { href, linkTo, type Route } from '../route.js';
import { rookery } from '../session/session.js';
import { always, useLoad } from '../ui/hooks.js';
import { Heading, Section } from '../ui/layout.js';
import { Badge, Empty } from '../ui/states.js';
import { type Columns, PagedTable } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { ScheduleForm } from './schedule-form.js';

const COLUMNS: Columns<Schedule> = {
  Schedule: ({ name }) => <a href={linkTo('schedules', name)}>{name}</a>,
  When: ({ cron, timeZone }) => (
    <>
      <code>{cron}</code> {timeZone}
    </>
  ),
  Runs: ({ skill }) => skill,
  As: ({ owner }) => owner,
  Next: ({ nextAt }) => (nextAt ? <Time at={nextAt} /> : <Badge state="paused" />),
};

export function SchedulesPage({ query }: Route) {
  if (!query.new) return <ScheduleList query={query} />;
  return (
    <>
      <Heading title="New schedule" about="Its runs are yours, with the scopes that you have now." />
      <Section title="Definition">
        <ScheduleForm />
      </Section>
    </>
  );
}

function ScheduleList({ query }: Pick<Route, 'query'>) {
  const schedules = useLoad((options) => rookery.schedules.list(query, options), [query], always);
  return (
    <>
      <Heading title="Schedules" about="Skills and workflows that run by the clock.">
        <a class="button primary" href={href('schedules', { new: 'true' })}>
          New schedule
        </a>
      </Heading>
      <PagedTable from={schedules} path="schedules" query={query} columns={COLUMNS} keyOf={({ name }) => name}>
        <Empty title="No schedules yet">A schedule starts a run at each time that its cron expression names.</Empty>
      </PagedTable>
    </>
  );
}
