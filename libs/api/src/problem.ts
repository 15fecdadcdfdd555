import { z } from 'zod';

const mistakeSchema = z.object({
  path: z.string().describe('The place of the mistake, such as `steps[2].needs[0]`.'),
  message: z.string(),
  line: z.int().optional().describe('In a YAML document.'),
  column: z.int().optional(),
});

/** RFC 9457. */
export const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  errors: z.array(mistakeSchema).optional(),
});

export type Mistake = z.infer<typeof mistakeSchema>;
export type Problem = z.infer<typeof problemSchema>;
