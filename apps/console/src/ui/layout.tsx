import type { ComponentChildren } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { href } from '../route.js';
import type { Fields } from '../drafts.js';

interface HeadingProps {
  title: string;
  about?: ComponentChildren;
  badge?: ComponentChildren;
  /** The page's actions. */
  children?: ComponentChildren;
}

export function Heading({ title, about, badge, children }: HeadingProps) {
  useEffect(() => void (document.title = `${title} · Rookery`), [title]);
  return (
    <header class="heading">
      <div>
        <div class="row">
          <h1>{title}</h1>
          {badge}
        </div>
        {about && <p>{about}</p>}
      </div>
      <div class="row">{children}</div>
    </header>
  );
}

export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="card stack" aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

/** A row of labelled values. One that has no value is left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(of)
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Table({ columns, children }: { columns: string[]; children: ComponentChildren }) {
  // On a phone, each row is a card, and the styles put its column's name before each cell.
  const labels = Object.fromEntries(columns.map((column, index) => [`--column-${index + 1}`, JSON.stringify(column)]));
  return (
    <div class="table" style={labels}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function Pager({ path, query, next }: { path: string; query: Fields; next: string | null }) {
  if (!next && !query.cursor) return null;
  return (
    <nav class="row" aria-label="Pages">
      {query.cursor && (
        <a class="button" href={href(path, { ...query, cursor: '' })}>
          First page
        </a>
      )}
      {next && (
        <a class="button" href={href(path, { ...query, cursor: next })}>
          Next page
        </a>
      )}
    </nav>
  );
}

/** The browser's own modal, which holds the focus, and closes on Escape unless it is `busy`. */
export function Dialog({
  title,
  busy,
  onClose,
  children,
}: {
  title: string;
  busy?: boolean;
  onClose: () => void;
  children: ComponentChildren;
}) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      class="card"
      aria-label={title}
      onClose={onClose}
      onCancel={(event) => busy && event.preventDefault()}
    >
      <div class="stack">
        <h2>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}
