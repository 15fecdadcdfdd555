import { isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { z } from 'zod';
import { InvalidRequest, type Mistake } from '../../api/problem.js';
import type { Path } from '../expressions/template.js';
import { compileWorkflow, InvalidWorkflow, type Workflow } from './workflow.js';

export const MOST_BYTES = 1024 * 1024;
const MOST_LEVELS = 50;

export interface Reading {
  /** As it was written, in JSON. */
  definition: unknown;
  workflow: Workflow;
}

interface Source {
  definition: unknown;
  placeOf(path: Path): Pick<Mistake, 'line' | 'column'>;
}

/**
 * Reads and checks a workflow: a YAML file, or a JSON one, which is YAML too.
 * @throws InvalidRequest that names the place of each mistake.
 */
export function readWorkflow(name: string, file: Uint8Array): Reading {
  const source = parseYaml(decode(file));
  try {
    checkJson(source.definition, [], { left: MOST_BYTES });
    return { definition: source.definition, workflow: compileWorkflow(name, source.definition) };
  } catch (error) {
    if (!(error instanceof InvalidWorkflow)) throw error;
    throw new InvalidRequest(
      error.flaws.map(({ path, message }) => ({ path: z.core.toDotPath(path), message, ...source.placeOf(path) })),
    );
  }
}

/** Windows tools save UTF-16, or UTF-8 with a byte order mark. */
function decode(bytes: Uint8Array): string {
  const encoding = bytes[0] === 0xff ? 'utf-16le' : bytes[0] === 0xfe ? 'utf-16be' : 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new InvalidRequest([{ path: '', message: 'the file is not Unicode text; save it as UTF-8' }]);
  }
}

function parseYaml(text: string): Source {
  const lineCounter = new LineCounter();
  const at = (offset: number) => {
    const { line, col } = lineCounter.linePos(offset);
    return { line, column: col };
  };
  // The library's own check for repeated keys is quadratic.
  const options = { lineCounter, merge: true, uniqueKeys: false, prettyErrors: false, logLevel: 'error' } as const;
  const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), options);
  const [error] = document.errors;
  if (error) {
    const place = at(error.pos[0]);
    const unquoted = /[[{].*[\s[{,]\$\{|:\s+\$\{.*: /.test(text.split('\n')[place.line - 1]?.slice(0, 500) ?? '');
    const hint = unquoted ? '; put the ${…} on this line in quotes' : '';
    throw new InvalidRequest([{ path: '', message: error.message + hint, ...place }]);
  }
  visit(document, {
    Map(_, map) {
      const seen = new Set<string>();
      for (const { key } of map.items) {
        if (!isScalar(key)) continue;
        const name = String(key.value);
        if (seen.has(name))
          throw new InvalidRequest([{ path: name, message: 'is given twice', ...at(key.range?.[0] ?? 0) }]);
        seen.add(name);
      }
    },
  });
  try {
    return {
      definition: document.toJS({ maxAliasCount: 10_000 }),
      placeOf(path) {
        // A missing key has no place of its own, so it gets its mapping's.
        for (let length = path.length; length >= 0; length--) {
          const node = document.getIn(path.slice(0, length), true);
          if (isNode(node) && node.range) return at(node.range[0]);
        }
        return {};
      },
    };
  } catch (error) {
    throw new InvalidRequest([{ path: '', message: (error as Error).message }]);
  }
}

/** YAML says more than JSON can: `.inf`, tagged values, and aliases that multiply or contain themselves. */
function checkJson(value: unknown, path: PropertyKey[], room: { left: number }): void {
  const refuse = (message: string, at = path) => new InvalidWorkflow([{ path: at, message }]);
  room.left -= 1 + (typeof value === 'string' ? value.length : 0) + String(path.at(-1) ?? '').length;
  if (room.left < 0) throw refuse('a workflow may be at most 1 MiB, with its aliases written out', []);
  if (path.length > MOST_LEVELS) throw refuse(`is nested more than ${MOST_LEVELS} deep`);
  if (typeof value === 'number' && !Number.isFinite(value)) throw refuse('is not a JSON number');
  if (typeof value !== 'object' || value === null) return;
  if (!Array.isArray(value) && !z.core.util.isPlainObject(value)) throw refuse('is not a JSON value');
  const entries = Array.isArray(value) ? value.entries() : Object.entries(value);
  for (const [key, entry] of entries) checkJson(entry, [...path, key], room);
}
