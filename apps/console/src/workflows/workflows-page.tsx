import { rookery } from '../session/session.js';
import { WorkflowEditor } from './workflow-editor.js';
import { versionOf } from './workflow-graph.js';
import { href, type Route } from '../route.js';
import { useLoad } from '../ui/hooks.js';
import { Heading, Pager, Table } from '../ui/layout.js';
import { Empty, Loaded } from '../ui/states.js';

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
      <Loaded from={workflows}>
        {({ items, nextCursor }) =>
          items.length === 0 ? (
            <Empty title="No workflows yet">Write one here, or save a file with the command line.</Empty>
          ) : (
            <>
              <Table columns={['Workflow', 'Version', 'Saved by']}>
                {items.map((workflow) => (
                  <tr key={workflow.name}>
                    <td>
                      <a href={href(`workflows/${workflow.name}`)}>{workflow.name}</a>
                      <small>{workflow.description}</small>
                    </td>
                    <td>{versionOf(workflow)}</td>
                    <td>{workflow.savedBy}</td>
                  </tr>
                ))}
              </Table>
              <Pager path="workflows" query={query} next={nextCursor} />
            </>
          )
        }
      </Loaded>
    </>
  );
}
