import type { Workflow, WorkflowVersion } from '#api';
import { useAttachments } from '../content/attachments.js';
import { type InputField, InputFields, valuesOf } from '../content/input-fields.js';
import { sendOnce, useForm } from '../drafts.js';
import { linkTo, type Route } from '../route.js';
import { rookery } from '../session/session.js';
import { submitting } from '../ui/forms.js';
import { useAction, useLoad } from '../ui/hooks.js';
import { Heading, Section } from '../ui/layout.js';
import { Badge, Loaded, Problem } from '../ui/states.js';
import { type Columns, Table } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { WorkflowEditor } from './workflow-editor.js';
import { versionOf, WorkflowGraph } from './workflow-graph.js';

export function WorkflowPage({ id = '', query: { version = '', edit } }: Route) {
  const loading = useLoad(async () => {
    const [current, versions] = await Promise.all([rookery.workflows.get(id), rookery.workflows.versions(id)]);
    return {
      current,
      versions: versions.items,
      shown: version ? await rookery.workflows.version(id, Number(version)) : current,
    };
  }, [id, version, edit]);
  return (
    <Loaded from={loading}>
      {({ current, versions, shown }) =>
        edit ? (
          <WorkflowEditor from={shown} current={current.version} />
        ) : (
          <>
            <Heading title={id} about={shown.description} badge={<Badge state={versionOf(shown)} />}>
              {shown !== current && (
                <a class="button" href={linkTo('workflows', id)}>
                  Current version
                </a>
              )}
              <a class="button" href={linkTo('workflows', id, { version, edit: 'true' })}>
                {shown === current ? 'Edit' : 'Edit from this version'}
              </a>
            </Heading>
            <Section title="Graph">
              <WorkflowGraph workflow={shown} />
              <details open={shown !== current}>
                <summary>Definition</summary>
                <pre tabIndex={0}>{shown.yaml}</pre>
              </details>
            </Section>
            {shown === current && (
              <Section title="Run it">
                <RunForm workflow={current} />
              </Section>
            )}
            {versions.length > 0 && (
              <Section title="Versions">
                <Table rows={versions} columns={versionColumns(current)} />
              </Section>
            )}
          </>
        )
      }
    </Loaded>
  );
}

const versionColumns = ({ name, version }: Workflow): Columns<WorkflowVersion> => ({
  Version: (one) => (
    <a href={linkTo('workflows', name, { version: one.version === version ? '' : `${one.version}` })}>
      {versionOf(one)}
    </a>
  ),
  'Saved by': ({ savedBy }) => savedBy,
  Saved: ({ savedAt }) => savedAt && <Time at={savedAt} />,
});

function RunForm({ workflow: { name, inputs: declared, takes } }: { workflow: Workflow }) {
  const inputs: InputField[] = declared.map((input) => ({ ...input, required: input.default === undefined }));
  if (takes.includes('text') && !inputs.some((input) => input.name === 'text'))
    inputs.push({ name: 'text', type: 'string', required: false });
  const draft = `run.${name}`;
  const [form, attachments] = [useForm(draft), useAttachments(draft)];
  const start = useAction(async () => {
    const request = { input: valuesOf(inputs, form.fields), files: attachments.files, wait: false };
    const { taskId } = await sendOnce(draft, request, request, (...sent) => rookery.workflows.run(name, ...sent));
    form.clear();
    attachments.remove(request.files);
    return linkTo('tasks', taskId);
  });
  return (
    <form class="stack narrow" onSubmit={submitting(() => start.run())}>
      <InputFields inputs={inputs} form={form} />
      {takes.includes('files') && <div class="row">{attachments.controls}</div>}
      {inputs.length + takes.length === 0 && <p class="muted">It takes no input.</p>}
      <Problem message={start.error?.message} />
      <div>
        <button class="primary" disabled={attachments.isBusy} aria-busy={start.busy}>
          Run
        </button>
      </div>
    </form>
  );
}
