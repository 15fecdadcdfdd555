import { Delete, Get, Param, Post } from '@nestjs/common';
import { z } from 'zod';
import { type Key, keySchema, type Page, pageSchema } from '#api';
import { type Caller, RequireScopes, TracedCaller } from '#auth';
import type { SigningKeyEntity } from '#persistence';
import { ApiController, Operation } from '../api/operation.js';
import { KeysService } from './keys.service.js';

const ID = {
  schema: z
    .string()
    .regex(/^[\w-]{43}$/, "expected a key's id, as `GET /api/v1/keys` lists it")
    .meta({ description: "A key's `id`, as `GET /api/v1/keys` lists it.", example: '0'.repeat(43) }),
};

@ApiController('Keys', 'keys')
@RequireScopes('operator')
export class KeysController {
  constructor(private readonly keys: KeysService) {}

  @Get()
  @Operation({
    summary: "List the token endpoint's signing keys",
    description: 'The one that signs, and earlier ones whose tokens may still be valid.',
    response: pageSchema(keySchema),
  })
  async list(): Promise<Page<Key>> {
    return { items: (await this.keys.list()).map(describe), nextCursor: null };
  }

  @Post()
  @Operation({
    summary: 'Rotate the signing key',
    description: 'A new key signs from now on. Tokens of the old one work until they expire.',
    status: 201,
    response: keySchema,
  })
  async rotate(@TracedCaller() caller: Caller): Promise<Key> {
    return describe(await this.keys.rotate(caller));
  }

  @Delete(':id')
  @Operation({
    summary: 'Revoke a signing key',
    description: 'Its tokens stop working at once. If it is the key that signs, a new one takes its place.',
    status: 204,
  })
  revoke(@TracedCaller() caller: Caller, @Param('id', ID) id: string): Promise<void> {
    return this.keys.revoke(caller, id);
  }
}

function describe({ id, createdAt, expiresAt }: SigningKeyEntity): Key {
  return { id, createdAt: createdAt.toISOString(), expiresAt: expiresAt?.toISOString() ?? null };
}
