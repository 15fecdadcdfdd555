import type { Fields, Form } from '../drafts.js';
import { Field } from '../ui/forms.js';

/** A field of a workflow's input, or of the schema that a question came with. */
export interface InputField {
  name: string;
  type?: string;
  description?: string;
  default?: unknown;
  options?: unknown[];
  required: boolean;
}

const shown = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));

export function InputFields({ inputs, form }: { inputs: InputField[]; form: Form }) {
  return (
    <>
      {inputs.map((input) => (
        <Field key={input.name} label={input.name} hint={input.description}>
          <Control input={input} form={form} />
        </Field>
      ))}
    </>
  );
}

function Control({ input, form }: { input: InputField; form: Form }) {
  const { name, type, required, options = type === 'boolean' ? [true, false] : undefined } = input;
  const [shared, fallback] = [{ ...form.bind(name), required }, shown(input.default) as string | undefined];
  if (options) {
    return (
      <select {...shared}>
        <option value="">{fallback && `${fallback} (default)`}</option>
        {options.map((option) => (
          <option key={shown(option)}>{shown(option)}</option>
        ))}
      </select>
    );
  }
  if (type === 'number' || type === 'integer')
    return <input {...shared} type="number" step={type === 'number' ? 'any' : 1} placeholder={fallback} />;
  return (
    <textarea
      {...shared}
      rows={2}
      placeholder={fallback ?? (type === 'array' || type === 'object' ? `A JSON ${type}` : undefined)}
    />
  );
}

/** The fields that were filled in, each as a value of its type. */
export function valuesOf(inputs: InputField[], fields: Fields): Record<string, unknown> {
  const given = inputs.filter(({ name }) => fields[name]);
  return Object.fromEntries(given.map((input) => [input.name, valueOf(input, fields[input.name]!)]));
}

/** A field with no declared type is JSON if it reads as JSON, and otherwise text. */
function valueOf({ name, type, options }: InputField, text: string): unknown {
  if (options) return options.find((option) => shown(option) === text);
  if (type === 'string') return text;
  if (type === 'number' || type === 'integer') return Number(text);
  // As a number, a long id would silently lose its last digits.
  if (type === undefined && /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text))) return text;
  try {
    return JSON.parse(text);
  } catch (cause) {
    if (type === undefined) return text;
    throw new Error(`${name} is not valid JSON: ${(cause as SyntaxError).message}`, { cause });
  }
}
