import { useState } from 'preact/hooks';
import type { Run, Workflow } from '#api';
import { api } from '../api/http.js';
import { Json } from '../content/parts.js';
import { Graph } from '../graph/graph.js';
import { go, type Route } from '../route.js';
import { Field, type Fields, submitting } from '../ui/forms.js';
import { useAction, useLoad } from '../ui/hooks.js';
import { Heading, Section } from '../ui/layout.js';
import { Badge, Loaded, Problem } from '../ui/states.js';
import { versionOf } from './workflows-page.js';

type WorkflowInput = Workflow['inputs'][number];

export function WorkflowPage({ id }: Route) {
  const loading = useLoad((signal) => api<Workflow>(`workflows/${id}`, { signal }), [id]);
  const [selected, select] = useState<string>();
  return (
    <Loaded from={loading}>
      {(workflow) => {
        const nodes = workflow.steps.map(({ id, skill, undo, needs }) => ({
          id,
          needs,
          title: id,
          caption: undo ? `${skill} · undo: ${undo}` : skill,
        }));
        const { steps } = workflow.definition as { steps: { id: string }[] };
        return (
          <>
            <Heading title={workflow.name} about={workflow.description} badge={<Badge state={versionOf(workflow)} />} />
            <Section title="Graph">
              <Graph nodes={nodes} selected={selected} onSelect={select} />
              <Json label={`The step ${selected}`} value={steps.find((step) => step.id === selected)} open />
              <Json label="Definition" value={workflow.definition} />
            </Section>
            <Section title="Run it">
              <RunForm workflow={workflow} />
            </Section>
          </>
        );
      }}
    </Loaded>
  );
}

function RunForm({ workflow: { name, inputs } }: { workflow: Workflow }) {
  const { run, busy, error } = useAction(async (fields: Fields) => {
    const given = inputs.filter((input) => fields[input.name]);
    const input = Object.fromEntries(given.map((one) => [one.name, valueOf(one, fields[one.name]!)]));
    go(`tasks/${(await api<Run>(`workflows/${name}/runs`, { body: { input, wait: false } })).taskId}`);
  });
  return (
    <form class="stack narrow" onSubmit={submitting(run)}>
      {inputs.map((input) => (
        <Field key={input.name} label={input.name} hint={input.description}>
          <Control input={input} />
        </Field>
      ))}
      {inputs.length === 0 && <p class="muted">It takes no input.</p>}
      <Problem message={error?.message} />
      <div>
        <button class="primary" aria-busy={busy}>
          Run
        </button>
      </div>
    </form>
  );
}

function Control({ input: { name, type, default: fallback } }: { input: WorkflowInput }) {
  const shown = typeof fallback === 'string' ? fallback : JSON.stringify(fallback);
  const shared = { name, required: fallback === undefined, placeholder: shown };
  if (type === 'number') return <input {...shared} type="number" step="any" />;
  if (type === 'array' || type === 'object')
    return <textarea {...shared} rows={3} placeholder={shown ?? `A JSON ${type}`} />;
  if (type !== 'boolean') return <input {...shared} autocomplete="off" />;
  return (
    <select name={name} required={shared.required}>
      <option value="">{shown && `${shown} (default)`}</option>
      <option>true</option>
      <option>false</option>
    </select>
  );
}

/** A field with no declared type is JSON if it reads as JSON, and otherwise text. */
function valueOf({ name, type }: WorkflowInput, text: string): unknown {
  if (type === 'string') return text;
  if (type === 'number') return Number(text);
  // As a number, a long id would silently lose its last digits.
  if (type === undefined && /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text))) return text;
  try {
    return JSON.parse(text);
  } catch (cause) {
    if (type === undefined) return text;
    throw new Error(`${name} is not valid JSON: ${(cause as SyntaxError).message}`, { cause });
  }
}
