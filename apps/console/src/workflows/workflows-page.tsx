import type { WorkflowSummary } from '#api';
import { href, type Route } from '../route.js';
import { rookery } from '../session/session.js';
import { useLoad } from '../ui/hooks.js';
import { Heading } from '../ui/layout.js';
import { Empty } from '../ui/states.js';
import { type Columns, noted, PagedTable } from '../ui/table.js';
import { WorkflowEditor } from './workflow-editor.js';
import { versionOf } from './workflow-graph.js';

const COLUMNS: Columns<WorkflowSummary> = {
  Workflow: ({ name, description }) => noted(<a href={href(`workflows/${name}`)}>{name}</a>, description),
  Version: versionOf,
  'Saved by': ({ savedBy }) => savedBy,
};

export function WorkflowsPage({ query }: Route) {
  return query.new ? <WorkflowEditor /> : <WorkflowList query={query} />;
}

function WorkflowList({ query }: Pick<Route, 'query'>) {
  const workflows = useLoad((options) => rookery.workflows.list(query, options), [query]);
  return (
    <>
      <Heading title="Workflows" about="Steps across several agents, which run durably and can be asked for by name.">
        <a class="button primary" href={href('workflows', { new: 'true' })}>
          New workflow
        </a>
      </Heading>
      <PagedTable from={workflows} path="workflows" query={query} columns={COLUMNS}>
        <Empty title="No workflows yet">Write one here, or save a file with the command line.</Empty>
      </PagedTable>
    </>
  );
}
