import { defineSettings } from 'rookery';
import { z } from 'zod';

export class SalesAdvisorSettings extends defineSettings({
  SALES_KNOWLEDGE_FOLDER: z.string().optional().describe('What `sales-advisor` answers from. Unset, its samples.'),
}) {}
