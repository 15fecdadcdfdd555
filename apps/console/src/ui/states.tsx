import type { ComponentChildren } from 'preact';
import { statusOf } from '../session/session.js';
import type { Loading } from './hooks.js';

export function Problem({ message, retry }: { message?: string; retry?: () => void }) {
  if (!message) return null;
  return (
    <div class="problem" role="alert">
      <span>{message}</span>
      {retry && <button onClick={retry}>Try again</button>}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

/** Shows what is loading once it has arrived, and until then a placeholder, or the reason that it has not. */
export function Loaded<Value>({
  from,
  children,
}: {
  from: Loading<Value>;
  children: (value: Value) => ComponentChildren;
}) {
  const { value, error, reload } = from;
  const status = statusOf(error);
  if (status === 403) return <Empty title="Your token does not allow this">{error?.message}</Empty>;
  if (status === 404) return <Empty title="Not found">{error?.message}</Empty>;
  return (
    <>
      <Problem message={error?.message} retry={reload} />
      {value !== undefined && children(value)}
      {value === undefined && !error && (
        <div class="skeleton" role="status" aria-label="Loading">
          <i />
          <i />
          <i />
        </div>
      )}
    </>
  );
}

/** `state` is a task's, a step's or an agent's. The styles give each its colour. */
export function Badge({ state }: { state: string }) {
  return (
    <span class="badge" data-state={state}>
      {state === 'auth-required' ? 'needs authorizing' : state.replace('-', ' ')}
    </span>
  );
}
