import { defineSettings, setting } from 'rookery';

export class ContractorSettings extends defineSettings({
  CONTRACTOR_MIN_DAYS: setting.count.default(7).describe('The shortest deadline that the contractor agent accepts.'),
}) {}
