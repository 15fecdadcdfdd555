import type { ComponentChildren, Ref, TargetedEvent } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Fields } from '../drafts.js';
import { go } from '../route.js';

export function fieldsOf(form: HTMLFormElement): Fields {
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
  /** What choosing no option means. */
  any?: string;
}

/** Filters live in the address, so a filtered list can be linked to, and Back undoes one. */
export function Filters({
  path,
  filters,
  query,
  formRef,
}: {
  path: string;
  filters: Filter[];
  query: Fields;
  formRef?: Ref<HTMLFormElement>;
}) {
  const apply = submitting((fields) => go(path, fields));
  return (
    <form ref={formRef} class="filters" role="search" onSubmit={apply} onChange={apply}>
      {filters.map(({ name, label, type, options, any = 'any' }) => (
        <Field key={name} label={label}>
          {options ? (
            <select name={name} value={query[name] ?? ''}>
              <option value="">{any}</option>
              {[...new Set([...options, ...(query[name] ? [query[name]] : [])])].map((option) => (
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
  useLayoutEffect(() => {
    const { current } = input;
    // A date that is half typed has no value, and writing one would wipe its other parts.
    if (current!.value.trim() !== applied && !(type && current === document.activeElement)) current!.value = applied;
  }, [applied]);
  return type ? <input ref={input} name={name} type="date" /> : <input ref={input} name={name} autocomplete="off" />;
}
