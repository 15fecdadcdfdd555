import { defineSettings } from 'rookery';
import { z } from 'zod';

export class EditorSettings extends defineSettings({
  EDITOR_MAX_REVISIONS: z.coerce
    .number<string>('expected a whole number')
    .int()
    .min(0)
    .default(2)
    .describe('How often `editor` may send a draft back to `writer`.'),
}) {}
