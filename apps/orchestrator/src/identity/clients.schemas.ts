import { z } from 'zod';
import { principalName, scopeName } from '#auth';
import { paging } from '../api/page.js';

export const clientId = z.string().regex(/^client-[\da-f]{20}$/, "expected a client's id: client- and 20 hex digits");
export const clientIdParam = clientId.meta({
  description: "A client's `id`, as `GET /api/v1/clients` lists it.",
  example: `client-${'0'.repeat(20)}`,
});

export const newClientSchema = z
  .strictObject({
    name: principalName.describe('For people to tell clients apart.'),
    scopes: z.array(scopeName).min(1).max(100).default(['a2a']).describe('The most that its tokens may have.'),
    tenant: principalName.optional().describe("By default, the caller's."),
  })
  .meta({ example: { name: 'billing', scopes: ['a2a'] } });
export type NewClient = z.output<typeof newClientSchema>;

export const clientQuerySchema = z.strictObject({ tenant: principalName.optional(), ...paging(clientId) });
export type ClientQuery = z.output<typeof clientQuerySchema>;
