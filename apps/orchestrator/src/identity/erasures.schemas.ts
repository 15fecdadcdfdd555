import { z } from 'zod';
import { principalName } from '#auth';

export const erasureRequestSchema = z
  .strictObject({
    subject: principalName.describe("The `sub` of the user's tokens."),
    issuer: principalName.optional().describe('Needed only if several issuers have a user of that name.'),
    tenant: principalName.optional().describe("By default, the caller's."),
  })
  .meta({ example: { subject: 'ada' } });
export type ErasureRequest = z.output<typeof erasureRequestSchema>;
