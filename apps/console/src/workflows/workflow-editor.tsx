import { useEffect, useRef, useState } from 'preact/hooks';
import type { Mistake, Workflow } from '#api';
import type { RookeryError } from '#rest-client';
import { useForm } from '../drafts.js';
import { linkTo } from '../route.js';
import { ifVisible, rookery } from '../session/session.js';
import { Field } from '../ui/forms.js';
import { useAction } from '../ui/hooks.js';
import { Heading, Section } from '../ui/layout.js';
import { Problem } from '../ui/states.js';
import { versionOf, WorkflowGraph } from './workflow-graph.js';

const CHECK_AFTER_MS = 300;
const TEMPLATE = `description: What it does
steps:
  - id: first
    skill: agent/skill
    input: \${input.text}
`;

/** `current` is the version that a save would replace. Both are unset for a new workflow. */
export function WorkflowEditor({ from, current }: { from?: Workflow; current?: number }) {
  const form = useForm(`workflow.${from?.name ?? ''}.${from?.version === current ? '' : from?.version}`, {
    name: from?.name ?? '',
    yaml: from?.yaml ?? TEMPLATE,
  });
  const { name = '', yaml = '', base = `${current}` } = form.fields;
  const { checked = from, mistakes } = useCheck(name || 'unnamed', yaml);
  const save = useAction(async () => {
    if (!name) throw new Error('Give the workflow a name.');
    const [latest, edited] = await Promise.all([
      ifVisible('workflows', () => rookery.workflows.get(name)),
      rookery.workflows.check(name, yaml),
    ]);
    const isUnseen = latest && `${latest.version}` !== base && latest.yaml !== edited.yaml;
    if (
      isUnseen &&
      !confirm(`“${name}” is now at ${versionOf(latest)}, which this text was not written from. Replace it?`)
    )
      return undefined;
    if (dropsComments(yaml, edited) && !confirm('A saved workflow does not keep comments. Save it without them?'))
      return undefined;
    await rookery.workflows.save(name, yaml);
    form.clear();
    return linkTo('workflows', name);
  });

  const box = useRef<HTMLTextAreaElement>(null);
  const lines = yaml.split('\n');
  function goTo({ line = 1, column = 1 }: Mistake) {
    const offset = lines.slice(0, line - 1).reduce((sum, { length }) => sum + length + 1, column - 1);
    box.current!.setSelectionRange(offset, offset);
    box.current!.focus();
  }

  return (
    <>
      <Heading
        title={from ? `Edit ${from.name}` : 'New workflow'}
        about="YAML or JSON. Saving makes a new version, without comments, and runs under way keep theirs."
      >
        {form.isEdited && (
          <button onClick={() => confirm('Discard your changes?') && form.clear()}>Discard changes</button>
        )}
        <button class="primary" aria-busy={save.busy} onClick={() => save.run()}>
          Save
        </button>
      </Heading>
      <Problem message={save.error?.message} />
      <div class="split">
        <div class="card stack">
          {!from && (
            <Field label="Name">
              <input {...form.bind('name')} autocomplete="off" />
            </Field>
          )}
          <div class="workflow-editor">
            <div aria-hidden="true">
              {lines.map((text, index) => (
                <div
                  key={index}
                  data-line={index + 1}
                  class={mistakes.some(({ line }) => line === index + 1) ? 'mistaken' : ''}
                >
                  {text || ' '}
                </div>
              ))}
            </div>
            <textarea
              ref={box}
              aria-label="Definition"
              spellcheck={false}
              autocapitalize="off"
              value={yaml}
              onInput={({ currentTarget }) => form.set({ yaml: currentTarget.value, base })}
            />
          </div>
          <div role="status" aria-label="Mistakes" class="stack tight">
            {mistakes.map((mistake, index) => (
              <button key={index} class="link danger" onClick={() => goTo(mistake)}>
                {[mistake.line && `Line ${mistake.line}`, mistake.path, mistake.message].filter(Boolean).join(': ')}
              </button>
            ))}
          </div>
        </div>
        <Section title="Graph">
          {checked && <WorkflowGraph workflow={checked} />}
          {mistakes.length > 0 && <p class="muted">The graph follows the text once that has no mistake.</p>}
        </Section>
      </div>
    </>
  );
}

/** The server gives the definition back as it would store it, so a `#` that is gone from there began a comment. */
function dropsComments(yaml: string, { definition }: Workflow): boolean {
  return yaml.split('#').length > JSON.stringify(definition).split('#').length;
}

/** Has the server check the text whenever the typing pauses. `checked` is the last text that passed. */
function useCheck(name: string, yaml: string) {
  const [result, setResult] = useState<{ checked?: Workflow; mistakes: Mistake[] }>({ mistakes: [] });
  useEffect(() => {
    const stop = new AbortController();
    const timer = setTimeout(() => {
      rookery.workflows.check(name, yaml, { signal: stop.signal }).then(
        (checked) => setResult({ checked, mistakes: [] }),
        ({ problem, message }: RookeryError) => {
          if (!stop.signal.aborted)
            setResult((last) => ({ ...last, mistakes: problem?.errors ?? [{ path: '', message }] }));
        },
      );
    }, CHECK_AFTER_MS);
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [name, yaml]);
  return result;
}
