import type { Budget } from '#api';
import { useForm } from '../drafts.js';
import { rookery } from '../session/session.js';
import { Field, submitting } from '../ui/forms.js';
import { always, useAction, useLoad } from '../ui/hooks.js';
import { Section } from '../ui/layout.js';
import { Loaded, Problem } from '../ui/states.js';
import { type Columns, noted, Table } from '../ui/table.js';

export const figure = (value?: number) => value?.toLocaleString(undefined, { maximumFractionDigits: 4 });

export function Budgets() {
  const budgets = useLoad((options) => rookery.list<Budget>('/budgets', { limit: 500 }, Infinity, options), [], always);
  const remove = useAction(async (name: string) => {
    if (confirm(`Delete the budget ${name}?`)) await rookery.budgets.delete(name).then(budgets.reload);
  });
  const columns: Columns<Budget> = {
    Budget: ({ name, subject, agent }) =>
      noted(
        name,
        [subject && `user ${subject}`, agent && `agent ${agent}`].filter(Boolean).join(', ') || 'the whole tenant',
      ),
    Limit: ({ tokens, cost, per }) =>
      `${tokens === undefined ? `a cost of ${figure(cost)}` : `${figure(tokens)} tokens`} a ${per}`,
    Spent: ({ name, tokens, cost, spent }) =>
      spent !== undefined && (
        <>
          <meter aria-label={`Spent of ${name}`} value={spent} max={tokens ?? cost} /> {figure(spent)}
        </>
      ),
    Change: ({ name }) => (
      <button class="link danger" aria-label={`Delete ${name}`} onClick={() => remove.run(name)}>
        Delete
      </button>
    ),
  };

  return (
    <Section title="Budgets">
      <Problem message={remove.error?.message} />
      <Loaded from={budgets}>
        {(items) =>
          items.length === 0 ? (
            <p class="muted">There is no budget, so use is not limited.</p>
          ) : (
            <Table rows={items} columns={columns} keyOf={({ name }) => name} />
          )
        }
      </Loaded>
      <BudgetForm onSaved={budgets.reload} />
    </Section>
  );
}

function BudgetForm({ onSaved }: { onSaved: () => void }) {
  const form = useForm('budget', { unit: 'tokens', per: 'day' });
  const save = useAction(async () => {
    const { name = '', amount, unit = '', per, subject, agent } = form.fields;
    await rookery.budgets.save(name, {
      [unit]: Number(amount),
      per: per as Budget['per'],
      subject: subject || undefined,
      agent: agent || undefined,
    });
    form.clear();
    onSaved();
  });
  const select = (name: string, ...options: string[]) => (
    <select {...form.bind(name)}>
      {options.map((option) => (
        <option key={option}>{option}</option>
      ))}
    </select>
  );
  return (
    <>
      <h3>Add a budget, or replace the one of that name</h3>
      <form class="filters" onSubmit={submitting(() => save.run())}>
        <Field label="Name">
          <input {...form.bind('name')} required autocomplete="off" />
        </Field>
        <Field label="Amount">
          <input {...form.bind('amount')} required type="number" min={0} step="any" />
        </Field>
        <Field label="Of">{select('unit', 'tokens', 'cost')}</Field>
        <Field label="Per">{select('per', 'run', 'day', 'month')}</Field>
        <Field label="Only for the user">
          <input {...form.bind('subject')} autocomplete="off" />
        </Field>
        <Field label="Only for the agent">
          <input {...form.bind('agent')} autocomplete="off" />
        </Field>
        <button class="primary" aria-busy={save.busy}>
          Save
        </button>
      </form>
      <Problem message={save.error?.message} />
    </>
  );
}
