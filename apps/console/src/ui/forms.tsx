import type { ComponentChildren, TargetedEvent } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { go } from '../route.js';

export type Fields = Record<string, string>;

function fieldsOf(form: HTMLFormElement): Fields {
  const entries = [...new FormData(form)];
  return Object.fromEntries(
    entries.flatMap(([name, value]) => (typeof value === 'string' ? [[name, value.trim()]] : [])),
  );
}

export function submitting(handle: (fields: Fields) => void) {
  return (event: TargetedEvent<HTMLFormElement>): void => {
    event.preventDefault();
    handle(fieldsOf(event.currentTarget));
  };
}

export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <div class="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}

export interface Filter {
  name: string;
  label: string;
  type?: 'date';
  options?: readonly string[];
}

/** Filters live in the address, so a filtered list can be linked to, and Back undoes one. */
export function Filters({ path, filters, query }: { path: string; filters: Filter[]; query: Fields }) {
  const apply = submitting((fields) => go(path, fields));
  return (
    <form class="filters" role="search" onSubmit={apply} onChange={apply}>
      {filters.map(({ name, label, type, options }) => (
        <Field key={name} label={label}>
          {options ? (
            <select name={name} value={query[name] ?? ''}>
              <option value="">any</option>
              {options.map((option) => (
                <option key={option}>{option}</option>
              ))}
            </select>
          ) : (
            <FilterInput name={name} type={type} applied={query[name] ?? ''} />
          )}
        </Field>
      ))}
      <button>Filter</button>
    </form>
  );
}

/** Follows the address without losing what is being typed when the list refreshes. */
function FilterInput({ name, type, applied }: { name: string; type?: 'date'; applied: string }) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => void (input.current!.value = applied), [applied]);
  return type ? <input ref={input} name={name} type="date" /> : <input ref={input} name={name} autocomplete="off" />;
}
