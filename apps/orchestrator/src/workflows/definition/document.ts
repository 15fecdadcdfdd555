import { z } from 'zod';
import { InvalidRequest } from '../../api/problem.js';
import { compileWorkflow, InvalidWorkflow, type Workflow } from './workflow.js';
import { MOST_LEVELS, YamlFile } from './yaml.js';

export const MOST_BYTES = 1024 * 1024;

/**
 * Reads and checks a YAML file, or a JSON one, which is YAML too. `definition` is what it says, in JSON.
 * @throws InvalidRequest that names the place of each mistake.
 */
export function readWorkflow(name: string, bytes: Uint8Array): { definition: unknown; workflow: Workflow } {
  const file = new YamlFile(bytes);
  try {
    checkJson(file.value, [], { left: MOST_BYTES });
    return { definition: file.value, workflow: compileWorkflow(name, file.value) };
  } catch (error) {
    if (!(error instanceof InvalidWorkflow)) throw error;
    throw new InvalidRequest(
      error.flaws.map(({ path, message }) => ({ path: z.core.toDotPath(path), message, ...file.positionOf(path) })),
    );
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
