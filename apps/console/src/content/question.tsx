import type { AskRequest, Run } from '#api';
import { sendOnce, useForm } from '../drafts.js';
import { rookery } from '../session/session.js';
import { Field, submitting } from '../ui/forms.js';
import { useAction } from '../ui/hooks.js';
import { Problem } from '../ui/states.js';
import { type InputField, InputFields, valuesOf } from './input-fields.js';

type Json = Record<string, unknown>;
type Reply = Pick<AskRequest, 'text' | 'data'>;

const YES_OR_NO = [
  { label: 'Yes', reply: { text: 'yes' } },
  { label: 'No', reply: { text: 'no' } },
];

const isObject = (value: unknown): value is Json => typeof value === 'object' && value !== null;
const textOf = (...values: unknown[]) => values.find((value) => typeof value === 'string');

/** A2A gives choices and schemas no fixed place, so they are known by their shape, in a question's data or metadata. */
function attachedTo({ question = [], questionMetadata }: Run): Json[] {
  return [questionMetadata, ...question.flatMap(({ data, metadata }) => [data, metadata])].filter(isObject);
}

function choicesOf(run: Run): { label: string; reply: Reply }[] {
  const options = run.routing?.questions.find(({ text }) => text === run.answer)?.options;
  if (options?.length === 1 || attachedTo(run).some(({ confirm }) => isObject(confirm))) return YES_OR_NO;
  if (options)
    return options.map(({ agent, skill }, index) => ({ label: `${agent}/${skill}`, reply: { text: `${index + 1}` } }));
  const choices =
    attachedTo(run)
      .map((one) => one.choices ?? one.options)
      .find(Array.isArray) ?? [];
  return choices.map((choice: unknown) => {
    const value = isObject(choice) ? (choice.value ?? choice.id ?? choice) : choice;
    const label = isObject(choice) ? textOf(choice.label, choice.title, value) : textOf(choice);
    return {
      label: label ?? JSON.stringify(value),
      reply: typeof value === 'string' ? { text: value } : { data: value },
    };
  });
}

function inputsOf(run: Run): InputField[] {
  const candidates = attachedTo(run).flatMap((one) => [one, ...Object.values(one)]);
  const schema = candidates.filter(isObject).find(({ type, properties }) => type === 'object' && isObject(properties));
  return Object.entries(schema?.properties ?? {}).map(([name, property]) => {
    const field = isObject(property) ? property : {};
    return {
      name,
      type: textOf(field.type),
      description: textOf(field.description, field.title),
      default: field.default,
      options: Array.isArray(field.enum) ? field.enum : undefined,
      required: Array.isArray(schema?.required) && schema.required.includes(name),
    };
  });
}

/** Answers a run's question by its choices or its form, and `inWords` also by text. */
export function AnswerControls({ run, inWords, onAnswered }: { run: Run; inWords?: boolean; onAnswered: () => void }) {
  const name = `answer.${run.taskId}.${run.updatedAt}`;
  const [form, words] = [useForm(name), useForm(`${name}.words`)];
  const [choices, inputs] = [choicesOf(run), inputsOf(run)];
  const answer = useAction(async (replyOf: () => Reply) => {
    const request = { ...replyOf(), taskId: run.taskId, wait: false };
    await sendOnce(name, request, request, (...sent) => rookery.ask(...sent)).finally(onAnswered);
    form.clear();
    words.clear();
  });
  return (
    <>
      {choices.length > 0 && (
        <div class="row" role="group" aria-label="Choices">
          {choices.map(({ label, reply }, index) => (
            <button key={index} aria-busy={answer.busy} onClick={() => answer.run(() => reply)}>
              {label}
            </button>
          ))}
        </div>
      )}
      {inputs.length > 0 && (
        <form
          class="stack narrow"
          onSubmit={submitting(() => answer.run(() => ({ data: valuesOf(inputs, form.fields) })))}
        >
          <InputFields inputs={inputs} form={form} />
          <div>
            <button class="primary" aria-busy={answer.busy}>
              Send the form
            </button>
          </div>
        </form>
      )}
      {inWords && (
        <form class="stack narrow" onSubmit={submitting(({ text }) => answer.run(() => ({ text })))}>
          <Field label="Your answer">
            <input {...words.bind('text')} required autocomplete="off" />
          </Field>
          <div>
            <button class="primary" aria-busy={answer.busy}>
              Answer
            </button>
          </div>
        </form>
      )}
      <Problem message={answer.error?.message} />
    </>
  );
}
