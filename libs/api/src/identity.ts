import { z } from 'zod';

export const clientSchema = z.object({
  id: z.string().describe('Its `client_id`, and the subject of its tokens.'),
  name: z.string(),
  tenant: z.string(),
  scopes: z.array(z.string()),
  createdAt: z.iso.datetime(),
  revokedAt: z.iso.datetime().nullable(),
});
export type Client = z.output<typeof clientSchema>;

export const createdClientSchema = clientSchema.extend({ secret: z.string().describe('Shown this once.') });
export type CreatedClient = z.output<typeof createdClientSchema>;

export const keySchema = z.object({
  id: z.string().describe('The `kid` of its tokens.'),
  createdAt: z.iso.datetime(),
  expiresAt: z.iso.datetime().nullable().describe('When it stops being trusted. Null for the key that signs.'),
});
export type Key = z.output<typeof keySchema>;

export const enrolledAppSchema = z.object({
  name: z.string(),
  keys: z.array(z.string()).describe('The public halves of its keys.'),
  agents: z.array(z.string()),
  calls: z.array(z.string()),
  scopes: z.array(z.string()).optional().describe('Unset, those that its granted skills declare.'),
  tenants: z.array(z.string()),
  declared: z.boolean().describe('From configuration, rather than the API.'),
  updatedAt: z.iso.datetime(),
  revokedAt: z.iso.datetime().nullable(),
  trustedKeys: z.array(z.string()).describe("The app's `AUTH_TRUSTED_KEYS`."),
});
export type EnrolledApp = z.output<typeof enrolledAppSchema>;

export const erasureSchema = z.object({
  erased: z.int().describe('Tasks deleted, with their messages, artifacts, steps and webhooks.'),
  rows: z.int().describe("Rows deleted from agents' own tables, and workflow versions that no longer name the user."),
  remaining: z.int().describe('Always 0: while tasks remain, the answer is 409.'),
});
export type Erasure = z.output<typeof erasureSchema>;
