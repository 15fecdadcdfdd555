import { defineSettings, setting } from 'rookery';

export class ExpensesSettings extends defineSettings({
  EXPENSES_ESCALATE_AFTER: setting.duration
    .prefault('2d')
    .describe('How long a manager has to decide on a claim, before a director is asked.'),
}) {}
