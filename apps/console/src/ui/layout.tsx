import type { ComponentChildren } from 'preact';
import { useEffect, useRef } from 'preact/hooks';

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
