import type { Call, Part, Run } from '#api';
import { FileView } from './files.js';
import { Prose } from './prose.js';

export function Json({ label, value, open }: { label: string; value: unknown; open?: boolean }) {
  if (value === undefined) return null;
  return (
    <details open={open}>
      <summary>{label}</summary>
      <pre tabIndex={0}>{JSON.stringify(value, null, 2)}</pre>
    </details>
  );
}

export function Parts({ parts }: { parts: Part[] }) {
  return (
    <>
      {parts.map((part, index) => {
        if (part.text !== undefined) return part.text && <Prose key={index} text={part.text} />;
        if (part.data !== undefined)
          return <Json key={index} label="Data" value={part.data} open={parts.length === 1} />;
        return <FileView key={index} part={part} />;
      })}
    </>
  );
}

export function partsOf({ text, data, files = [] }: Call): Part[] {
  return [...(text ? [{ text }] : []), ...(data === undefined ? [] : [{ data }]), ...files];
}

export function Outcome({ run: { question, answer, steps } }: { run: Run }) {
  return <Parts parts={question ?? [{ text: answer }, ...steps.flatMap(({ files }) => files ?? [])]} />;
}
