import type { WaitKind } from '../../run-state/run-record.js';
import type { Expression } from '../expressions/expression.js';
import { compileTemplate, type Inspector, type Path, type Template } from '../expressions/template.js';
import { type Definition, definitionSchema, type InputDefinition, type StepDefinition } from './definition.schema.js';
import { type Graph, graphOf } from './graph.js';

/** A definition that has been checked, ready to run. */
export interface Workflow extends Pick<Definition, 'description' | 'tags' | 'examples' | 'inputs'> {
  /** Each after all that it needs. */
  steps: Step[];
  /** The fields of `input` that its expressions read without allowing for their absence. */
  reads: string[];
  /** Which of a request's `text` and `files` its expressions read. */
  takes: string[];
  output?: Template;
  answer?: Template;
}

export interface Step extends Omit<StepDefinition, 'input' | 'files' | 'when' | 'forEach' | 'approval' | 'undo'> {
  /** `skill` or `agent/skill`; or for a step that waits, the kind of wait. */
  target: string;
  wait?: WaitKind;
  approval?: { text: Template; data?: Template; scope: string; timeout?: number };
  undo?: { skill: string; input: Template };
  /** The callbacks whose URLs its input holds. */
  urls: string[];
  input?: Template;
  files?: Template;
  when?: Template;
  forEach?: Template;
}

export interface Flaw {
  path: Path;
  message: string;
}

export class InvalidWorkflow extends Error {
  constructor(readonly flaws: Flaw[]) {
    super(flaws[0]?.message);
  }
}

/** What `input` holds of a request besides its data. */
const REQUEST_FIELDS = ['text', 'files'];
const WAITS = ['sleep', 'approval', 'callback'] as const;
const CALL_KEYS = ['agent', 'version', 'input', 'files', 'timeout', 'retry', 'undo'] as const;
const RESULT_FIELDS = ['state', 'text', 'data', 'files', 'parts', 'error'];

/** @throws InvalidWorkflow with every mistake that it can find. */
export function compileWorkflow(name: string, document: unknown): Workflow {
  const parsed = definitionSchema.safeParse(document);
  if (!parsed.success) throw new InvalidWorkflow(parsed.error.issues.flatMap(flawsOf));
  return new Compilation(parsed.data).compile(name);
}

function flawsOf(issue: Flaw & { keys?: string[] }): Flaw[] {
  return issue.keys?.map((key) => ({ path: [...issue.path, key], message: 'is not a known key' })) ?? [issue];
}

/** Where a template stands, which decides what it may read. */
interface Position {
  /** The place of its step. Unset, it is rendered after every step. */
  step?: number;
  inLoop?: boolean;
  /** Set where a callback's URL may be read, to collect the callbacks. */
  urls?: Set<string>;
  /** An undo may read the step that it reverses. */
  undoes?: string;
  /** The type that its one expression must have. */
  gives?: 'bool' | 'list';
}

class Compilation {
  private readonly flaws: Flaw[] = [];
  private readonly reads = new Set<string>();
  private readonly guarded = new Set<string>();
  private readonly graph: Graph;
  private readonly callbacks: Set<string>;
  private readonly mistake: Inspector['mistake'] = (message, path) => void this.flaws.push({ path, message });

  constructor(private readonly definition: Definition) {
    this.graph = graphOf(definition.steps, this.mistake);
    this.callbacks = new Set(definition.steps.filter(({ callback }) => callback).map(({ id }) => id));
  }

  compile(name: string): Workflow {
    const { name: stated = name, ...definition } = this.definition;
    if (stated !== name) this.mistake(`is "${stated}", but the workflow is being saved as "${name}"`, ['name']);
    for (const [field, input] of Object.entries(definition.inputs ?? {})) {
      if (input.default === undefined || typeOf(input.default) === input.type) continue;
      this.mistake(`is not of the type ${input.type}`, ['inputs', field, 'default']);
    }
    const steps = definition.steps.map((step, place) => this.step(step, place));
    const output = this.template(definition.output, ['output'], {});
    const answer = this.template(definition.answer, ['answer'], {});
    if (this.flaws.length > 0) throw new InvalidWorkflow(this.flaws);
    const reads = [...this.reads].filter((field) => !this.guarded.has(field) && !REQUEST_FIELDS.includes(field));
    const ordered = this.graph.order.flatMap((place) => steps[place] ?? []);
    const takes = REQUEST_FIELDS.filter((field) => this.reads.has(field));
    return { ...definition, steps: ordered, reads, takes, output, answer };
  }

  private step(step: StepDefinition, place: number): Step {
    const at = (key: string) => ['steps', place, key];
    const wait = this.waitOf(step, place);
    if (step.agent && step.skill?.includes('/')) this.mistake('is named in `skill` already', at('agent'));
    const inLoop = step.forEach !== undefined;
    const position = { step: place, inLoop };
    const { approval, undo } = step;
    const urls = new Set<string>();
    const input = this.template(step.input === undefined && inLoop ? '${item}' : step.input, at('input'), {
      ...position,
      urls,
    });
    return {
      ...step,
      target: wait ?? (step.agent ? `${step.agent}/${step.skill}` : step.skill!),
      wait,
      input,
      urls: [...urls],
      approval: approval && {
        ...approval,
        text: this.template(approval.text, [...at('approval'), 'text'], position)!,
        data: this.template(approval.data, [...at('approval'), 'data'], position),
      },
      undo: undo && {
        skill: undo.skill,
        input: this.template(undo.input, [...at('undo'), 'input'], { ...position, undoes: step.id })!,
      },
      files: this.template(step.files, at('files'), position),
      when: this.control(step.when, at('when'), { step: place, gives: 'bool' }),
      forEach: this.control(step.forEach, at('forEach'), { step: place, gives: 'list' }),
    };
  }

  private waitOf(step: StepDefinition, place: number): WaitKind | undefined {
    const [kind, second] = (['skill', ...WAITS] as const).filter((key) => step[key] !== undefined);
    if (!kind || second)
      this.mistake('a step has one of `skill`, `sleep`, `approval` and `callback`', [
        'steps',
        place,
        second ?? 'skill',
      ]);
    if (!kind || kind === 'skill') return undefined;
    const misplaced: string[] = CALL_KEYS.filter((key) => step[key] !== undefined);
    if (step.fallback.length > 0) misplaced.push('fallback');
    // One URL takes one POST.
    if (kind === 'callback' && step.forEach !== undefined) misplaced.push('forEach');
    for (const key of misplaced) this.mistake(`is not for a step with \`${kind}\``, ['steps', place, key]);
    return kind;
  }

  /** Text is of no use in `when` and `forEach`, so a string there is one expression, with or without `${…}`. */
  private control(value: unknown, path: Path, position: Position): Template | undefined {
    if (typeof value !== 'string') return this.template(value, path, { step: position.step });
    const text = value.includes('${') ? value.trim() : `\${${value}}`;
    let last: Expression | undefined;
    const template = this.template(text, path, position, (expression) => (last = expression));
    if (last && (!text.startsWith('${') || text.slice(2, -1).trim() !== last.source)) {
      this.mistake('expected one expression: put all of it inside ${…}', path);
    } else if (last && !new RegExp(`^(dyn|${position.gives})`).test(last.type)) {
      this.mistake(`expected a ${position.gives}, but the expression gives a ${last.type}`, path);
    }
    return template;
  }

  private template(value: unknown, path: Path, position: Position, seen?: (expression: Expression) => void) {
    if (value === undefined) return undefined;
    return compileTemplate(value, path, {
      mistake: this.mistake,
      expression: (expression, at) => {
        seen?.(expression);
        for (const { path: reference, guarded } of expression.references) {
          const [variable, field] = reference;
          if (variable === 'input' && field !== undefined) (guarded ? this.guarded : this.reads).add(field);
          const problem = this.problemWith(reference, position);
          if (problem) this.mistake(problem, at);
        }
      },
    });
  }

  private problemWith([variable, name, field]: string[], { step, inLoop, urls, undoes }: Position): string | undefined {
    if (variable === 'item' || variable === 'index') {
      return inLoop ? undefined : `\`${variable}\` exists only in the input of a step with forEach`;
    }
    if (variable === 'input') {
      const { inputs } = this.definition;
      const known = !inputs || name === undefined || REQUEST_FIELDS.includes(name) || Object.hasOwn(inputs, name);
      return known ? undefined : `"${name}" is not among \`inputs\``;
    }
    if (variable !== 'steps') return undefined;
    if (name === undefined) return step === undefined ? undefined : 'name the step that is read, as in steps.ID';
    if (!this.graph.has(name)) return `there is no step "${name}"`;
    if (field === 'url' && this.callbacks.has(name)) {
      return urls?.add(name) ? undefined : "a callback's URL is a secret, and may be read only in a step's `input`";
    }
    if (step !== undefined && name !== undoes && !this.graph.dependsOn(step, name))
      return `reads the step "${name}", so add it to \`needs\``;
    if (field === undefined || RESULT_FIELDS.includes(field)) return undefined;
    return `a step has no "${field}", only ${RESULT_FIELDS.join(', ')}`;
  }
}

export type InputField = [name: string, definition: Partial<InputDefinition>];

/** The fields that a workflow declares, or else those that it reads. */
export function inputFieldsOf({ inputs, reads }: Workflow): InputField[] {
  return inputs ? Object.entries(inputs) : reads.map((name) => [name, {}]);
}

/** As `inputs` names types. */
export function typeOf(value: unknown): string {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
}
