import { href, linkTo, type Route } from '../route.js';
import { rookery } from '../session/session.js';
import { always, useLoad } from '../ui/hooks.js';
import { Heading, Pager, Section, Table } from '../ui/layout.js';
import { Badge, Empty, Loaded } from '../ui/states.js';
import { Time } from '../ui/time.js';
import { ScheduleForm } from './schedule-form.js';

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
      <Loaded from={schedules}>
        {({ items, nextCursor }) =>
          items.length === 0 ? (
            <Empty title="No schedules yet">A schedule starts a run at each time that its cron expression names.</Empty>
          ) : (
            <>
              <Table columns={['Schedule', 'When', 'Runs', 'As', 'Next']}>
                {items.map(({ name, cron, timeZone, skill, owner, nextAt }) => (
                  <tr key={name}>
                    <td>
                      <a href={linkTo('schedules', name)}>{name}</a>
                    </td>
                    <td>
                      <code>{cron}</code> {timeZone}
                    </td>
                    <td>{skill}</td>
                    <td>{owner}</td>
                    <td>{nextAt ? <Time at={nextAt} /> : <Badge state="paused" />}</td>
                  </tr>
                ))}
              </Table>
              <Pager path="schedules" query={query} next={nextCursor} />
            </>
          )
        }
      </Loaded>
    </>
  );
}
