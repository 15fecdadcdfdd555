import type { Page, WorkflowSummary } from '#api';
import { api } from '../api/http.js';
import { href, type Route } from '../route.js';
import { useLoad } from '../ui/hooks.js';
import { Heading, Pager, Table } from '../ui/layout.js';
import { Empty, Loaded } from '../ui/states.js';

export const versionOf = ({ version }: WorkflowSummary) => (version === 0 ? 'shipped' : `version ${version}`);

export function WorkflowsPage({ query }: Route) {
  const workflows = useLoad((signal) => api<Page<WorkflowSummary>>('workflows', { query, signal }), [query]);
  return (
    <>
      <Heading title="Workflows" about="Steps across several agents, which run durably and can be asked for by name." />
      <Loaded from={workflows}>
        {({ items, nextCursor }) =>
          items.length === 0 ? (
            <Empty title="No workflows yet">
              See <code>npx rookery workflows --help</code> for how to save one.
            </Empty>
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
