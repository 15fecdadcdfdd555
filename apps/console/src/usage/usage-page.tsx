import type { UsageReport } from '#api';
import { linkTo, type Route } from '../route.js';
import { rookery } from '../session/session.js';
import { type Filter, Filters } from '../ui/forms.js';
import { useLoad } from '../ui/hooks.js';
import { Facts, Heading, Section } from '../ui/layout.js';
import { Loaded } from '../ui/states.js';
import { type Columns, Table } from '../ui/table.js';
import { Budgets, figure } from './budgets.js';

const FILTERS: Filter[] = [
  { name: 'by', label: 'Group by', any: 'model', options: ['agent', 'subject', 'run', 'day'] },
  { name: 'since', label: 'Since (UTC)', type: 'date' },
  { name: 'until', label: 'Before (UTC)', type: 'date' },
];

const FIGURES = { Calls: 'figure', 'Tokens in': 'figure', 'Tokens out': 'figure', Cost: 'figure' };

export function UsagePage({ query }: Route) {
  const usage = useLoad(async (options) => ({ ...(await rookery.usage(query, options)), by: query.by }), [query]);
  return (
    <>
      <Heading title="Usage" about="What models have used in your tenant, and the budgets that limit it." />
      <Filters path="usage" filters={FILTERS} query={query} />
      <Loaded from={usage}>
        {(report) => (
          <>
            <Section title="Used">
              {report.calls === 0 ? <p class="muted">No model was called in this time.</p> : <Report report={report} />}
            </Section>
            <Budgets />
          </>
        )}
      </Loaded>
    </>
  );
}

function Report({ report }: { report: UsageReport & { by?: string } }) {
  const { calls, inputTokens, outputTokens, cost, unpricedCalls, items, by } = report;
  const columns: Columns<UsageReport['items'][number]> = {
    Group: ({ key }) => (by === 'run' ? <a href={linkTo('tasks', key)}>{key}</a> : key),
    Calls: (group) => figure(group.calls),
    'Tokens in': (group) => figure(group.inputTokens),
    'Tokens out': (group) => figure(group.outputTokens),
    Cost: (group) => figure(group.cost),
  };
  return (
    <>
      <Facts
        of={{
          Calls: figure(calls),
          'Tokens in': figure(inputTokens),
          'Tokens out': figure(outputTokens),
          Cost: figure(cost),
          'Calls with no price': unpricedCalls > 0 && figure(unpricedCalls),
        }}
      />
      <Table rows={items} columns={columns} cellClasses={FIGURES} />
    </>
  );
}
