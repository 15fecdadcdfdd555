import { defineSettings } from 'rookery';
import { z } from 'zod';

export class TechExpertSettings extends defineSettings({
  TECH_KNOWLEDGE_FOLDER: z.string().optional().describe('What `tech-expert` answers from. Unset, its samples.'),
}) {}
