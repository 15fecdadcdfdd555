import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { RoutableSkill } from '#routing';

const Skills = z.array(
  z.object({
    agent: z.string(),
    skill: z.string(),
    name: z.string().default(''),
    description: z.string().default(''),
    tags: z.array(z.string()).default([]),
    examples: z.array(z.string()).default([]),
  }),
);
const Request = z.object({ text: z.string(), skill: z.string().nullable() });

export type LabelledRequest = z.infer<typeof Request>;

export interface DataSet {
  readonly path: string;
  readonly skills: readonly RoutableSkill[];
  readonly requests: readonly LabelledRequest[];
}

/** Each `*.jsonl` of labelled requests that has a `skills.json` beside it, in a folder or below. */
export async function readDataSets(folder: string): Promise<DataSet[]> {
  const files = (await readdir(folder, { recursive: true })).sort().map((file) => join(folder, file));
  const paths = files.filter((file) => file.endsWith('.jsonl') && files.includes(join(file, '..', 'skills.json')));
  if (paths.length === 0) throw new Error(`${folder} has no skills.json with a .jsonl file of requests beside it`);
  return Promise.all(
    paths.map(async (path) => {
      const lines = (await read(path)).split('\n').filter((line) => line.trim());
      const skills = Skills.parse(JSON.parse(await read(join(path, '..', 'skills.json'))));
      return { path, skills, requests: lines.map((line) => Request.parse(JSON.parse(line))) };
    }),
  );
}

/** TextDecoder drops a byte order mark, which JSON.parse would refuse. */
const read = async (path: string) => new TextDecoder().decode(await readFile(path));
