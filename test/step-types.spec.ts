import ts from 'typescript';
import { expect, it } from 'vitest';

const PROGRAM = `
  import type { Jsonified } from './libs/agent/src/json.js';
  declare function step<Result>(work: () => Result | Promise<Result>): Promise<Jsonified<Result>>;
  const order = await step(async () => ({ due: new Date(), lines: [{ count: 1 }], pair: [1, 'a'] as const, pay() {} }));
  export const sound: [string, number | undefined, 'a'] = [order.due, order.lines[0]?.count, order.pair[1]];
  (await step(() => new Date())).toISOString();
  order.pay();
  (await step(() => new Map([[1, 2]]))).get(1);
`;

it("types a step's result as what comes back from JSON", () => {
  const options = {
    strict: true,
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2022,
    types: [],
    lib: ['lib.es2022.d.ts'],
  };
  const host = ts.createCompilerHost(options);
  const [file, read] = [`${process.cwd()}/program.ts`, host.readFile.bind(host)];
  host.readFile = (name) => (name === file ? PROGRAM : read(name));
  const program = ts.createProgram([file], options, host);
  const faulty = program
    .getSemanticDiagnostics(program.getSourceFile(file))
    .map(({ start, length }) => PROGRAM.slice(start, start + length));
  expect(faulty).toEqual(['toISOString', 'pay', 'get']);
});
