import { readFile } from 'node:fs/promises';
import { describe, expect, it } from 'vitest';
import type { Mistake } from '#api';
import { InvalidRequest } from '../src/api/problem.js';
import { readWorkflow } from '../src/workflows/definition/document.js';

const read = (file: string | Uint8Array) => readWorkflow('test', typeof file === 'string' ? Buffer.from(file) : file);

function mistakesIn(file: string | Uint8Array): Mistake[] {
  try {
    read(file);
    return [];
  } catch (error) {
    if (error instanceof InvalidRequest) return error.mistakes;
    throw error;
  }
}

const step = (keys: string) => `steps:\n  - { id: a, skill: s }\n  - { id: b, skill: s, ${keys} }`;

describe('a workflow file', () => {
  const yaml = 'description: 圆\nsteps:\n  - id: a\n    skill: s\n    input: |\n      one\n      ${input.two}\n';
  const { definition } = read(yaml);

  it.each([
    ['a byte order mark', `\uFEFF${yaml}`],
    ['CRLF', yaml.replaceAll('\n', '\r\n')],
    ['CR', yaml.replaceAll('\n', '\r')],
    ['UTF-16', Buffer.from(`\uFEFF${yaml}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\uFEFF${yaml}`, 'utf16le').swap16()],
    ['a document marker and comments', `# Mine\n---\n${yaml}# The end`],
    ['JSON indented by tabs', JSON.stringify(definition, null, '\t')],
  ])('reads the same with %s', (_, file) => {
    expect(read(file).definition).toEqual(definition);
  });

  it('may leave a key empty', () => {
    const file =
      'description:\ntags:\ninputs:\nsteps:\n  - id: a\n    skill: s\n    needs:\n    timeout:\n    files:\n';
    expect(read(file).workflow).toMatchObject({
      description: '',
      tags: [],
      steps: [{ needs: [], files: undefined }],
    });
  });

  it('may share keys through anchors', () => {
    const copies = Array.from({ length: 200 }, (_, index) => `  - { <<: *a, id: s${index} }`);
    const { steps } = read(['steps:', '  - &a { id: a, skill: s, timeout: 2s }', ...copies].join('\n')).workflow;
    expect(steps[200]).toMatchObject({ id: 's199', timeout: 2000 });
  });

  it('may read a step that it needs through others, however long the chain', () => {
    const steps = Array.from({ length: 1000 }, (_, n) => ({
      id: `s${n}`,
      skill: 's',
      ...(n > 0 && { needs: `s${n - 1}`, input: '${steps.s0.text}' }),
    }));
    expect(read(JSON.stringify({ steps: steps.toReversed() })).workflow.steps.map(({ id }) => id)).toEqual(
      steps.map(({ id }) => id),
    );
  });

  it('needs the inputs that it reads without a guard', () => {
    const file = step(
      `input: "\${[input.a, input['b'].c, has(input.d) ? input.d : input.?e.orValue(1), input.text, [1].map(item, item)]}"`,
    );
    expect(read(file).workflow.reads).toEqual(['a', 'b']);
  });

  it('is valid in every example of the documentation', async () => {
    const page = await readFile(new URL('../../../docs/workflows.md', import.meta.url), 'utf8');
    const examples = Array.from(page.matchAll(/```yaml\n(.*?)```/gs), ([, example = '']) => example);
    expect(examples.length).toBeGreaterThan(0);
    expect(examples.flatMap(mistakesIn)).toEqual([]);
  });
});

describe('a mistake', () => {
  it('is not a Markdown fence around the whole file, in which lines keep their numbers', () => {
    expect(mistakesIn('```yaml\r\nsteps:\r\n  - { id: a, skill: echo }\r\n```\r\n')).toEqual([]);
    expect(mistakesIn('\n```\nsteps:\n  - { id: a, skill: echo, need: b }\n```')).toMatchObject([{ line: 4 }]);
  });

  it.each([
    ['Markdown fence', 'Here it is\n```yaml\nsteps: []\n```'],
    ['comment starts with #', '// Mine\n{\n  "steps": []\n}'],
    ['non-breaking', 'description:\u00A0Mine\nsteps: []'],
    ['full-width', 'description：圆\nsteps: []'],
  ])('from pasting says "%s"', (hint, file) => expect(mistakesIn(file)[0]?.message).toContain(hint));

  it.each([
    ['need: [a]', 'steps[1].need', 'not a known key'],
    ['needs: [a, c]', 'steps[1].needs[1]', 'no step "c"'],
    ['needs: b', 'steps[1].needs', 'a cycle: b needs b'],
    ['input: { n: ["${steps.a.text}"] }', 'steps[1].input.n[0]', 'add it to `needs`'],
    ['input: "${steps.c.text}"', 'steps[1].input', 'no step "c"'],
    ['needs: a, input: "${steps.a.result}"', 'steps[1].input', 'a step has no "result"'],
    ['input: "${steps[input.which]}"', 'steps[1].input', 'name the step'],
    ['input: "${1 +}"', 'steps[1].input', 'in ${1 +}'],
    ['input: "${inptu.a}"', 'steps[1].input', 'inptu'],
    ['input: "${item}"', 'steps[1].input', 'forEach'],
    ['input: .inf', 'steps[1].input', 'not a JSON number'],
    ['when: "${input.n} > 1"', 'steps[1].when', 'expected one expression'],
    ['when: "1 + 1"', 'steps[1].when', 'expected a bool'],
    ['forEach: "${true}"', 'steps[1].forEach', 'expected a list'],
    ['timeout: 30', 'steps[1].timeout', 'with a unit'],
    ['version: 1.10', 'steps[1].version', 'in quotes'],
    ['retry: often', 'steps[1].retry', 'number of retries'],
    ['optional: yes', 'steps[1].optional', 'true or false'],
    ['skill: t', 'skill', 'given twice'],
    ['input: ${input.a}', '', 'in quotes'],
  ])('in `%s` is named with its line', (keys, path, message) => {
    expect(mistakesIn(step(keys))).toMatchObject([{ path, message: expect.stringContaining(message), line: 3 }]);
  });

  it.each([
    ['an empty file', '', 'expected a workflow'],
    ['no steps', 'description: x', 'expected a list of steps'],
    ['a repeated id', 'steps: [{ id: a, skill: s }, { id: a, skill: s }]', 'already the id of steps[0]'],
    ['another name', `name: other\n${step('')}`, 'saved as "test"'],
    ['an undeclared input', `inputs: { a: { type: number } }\n${step('input: "${input.b}"')}`, '"b" is not among'],
    ['tabs', 'steps:\n\t- id: a', 'Tabs'],
    ['two documents', `${step('')}\n---\n${step('')}`, 'more than one YAML document'],
    ['an alias inside itself', step('input: &x [*x]'), 'nested more than'],
    ['deep nesting', step(`input: ${'['.repeat(100_000)}${']'.repeat(100_000)}`), 'nested more than'],
    ['another encoding', Buffer.from([0x23, 0xd4, 0xb2, 0xd6, 0xdc]), 'save it as UTF-8'],
  ])('is explained for %s', (_, file, message) => {
    expect(mistakesIn(file)).toMatchObject([{ message: expect.stringContaining(message) }]);
  });

  it('names only the steps on a cycle', () => {
    const needs = { tail: 'x', x: 'y', y: 'z', z: 'x' };
    const steps = Object.entries(needs).map(([id, need]) => ({
      id,
      skill: 's',
      needs: need,
      input: `\${steps.${need}.text}`,
    }));
    expect(mistakesIn(JSON.stringify({ steps }))).toMatchObject([{ message: 'a cycle: x needs y needs z needs x' }]);
  });
});
