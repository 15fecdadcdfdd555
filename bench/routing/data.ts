import { readdir, readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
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
  readonly name: string;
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
      const requests = lines.map((line) => Request.parse(JSON.parse(line)));
      return { name: relative(folder, path), skills, requests };
    }),
  );
}

/** TextDecoder drops a byte order mark, which JSON.parse would refuse. */
const read = async (path: string) => new TextDecoder().decode(await readFile(path));

/** Made-up cards for timing alone, with words as unevenly common as a language's. */
export function madeUpDataSet(): DataSet {
  let seed = 1;
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const sentence = (topic: number) =>
    Array.from({ length: 8 }, (_, at) =>
      wordFor(at % 4 ? Math.floor(3000 ** random()) : 3000 + topic * 5 + Math.floor(5 * random())),
    ).join(' ');
  const skills = Array.from({ length: 150 }, (_, topic) => {
    const examples = Array.from({ length: 10 }, () => sentence(topic));
    return {
      agent: 'made-up',
      skill: `${topic}`,
      name: wordFor(3000 + topic * 5),
      description: sentence(topic),
      tags: [],
      examples,
    };
  });
  const requests = Array.from({ length: 3000 }, (_, at) => ({ text: sentence(at % 150), skill: `${at % 150}` }));
  return { name: 'made-up cards', skills, requests };
}

/** A different word for each number. */
export const wordFor = (number: number): string =>
  `${number.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[Number(digit)]!)}ko`;
