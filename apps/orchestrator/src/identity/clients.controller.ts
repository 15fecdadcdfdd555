import { Body, Delete, Get, Header, Param, Post, Query } from '@nestjs/common';
import { type Client, clientSchema, type CreatedClient, createdClientSchema, type Page, pageSchema } from '#api';
import { type Caller, CurrentCaller, RequireAnyScope, TracedCaller } from '#auth';
import { ApiController, Operation } from '../api/operation.js';
import {
  clientIdParam,
  type ClientQuery,
  clientQuerySchema,
  type NewClient,
  newClientSchema,
} from './clients.schemas.js';
import { ClientsService } from './clients.service.js';

@ApiController('Clients', 'clients')
@RequireAnyScope('admin', 'operator')
export class ClientsController {
  constructor(private readonly clients: ClientsService) {}

  @Get()
  @Operation({
    summary: 'List OAuth clients',
    description: "An admin sees the tenant's, and an operator all.",
    response: pageSchema(clientSchema),
  })
  list(
    @CurrentCaller() caller: Caller,
    @Query({ schema: clientQuerySchema }) query: ClientQuery,
  ): Promise<Page<Client>> {
    return this.clients.list(caller, query);
  }

  @Post()
  @Header('cache-control', 'no-store')
  @Operation({
    summary: 'Create an OAuth client',
    description: 'It gets tokens from `POST /oauth/token`. An admin can grant `a2a` and the scopes that it holds.',
    status: 201,
    response: createdClientSchema,
  })
  create(
    @TracedCaller() caller: Caller,
    @Body({ schema: newClientSchema }) request: NewClient,
  ): Promise<CreatedClient> {
    return this.clients.create(caller, request);
  }

  @Delete(':id')
  @Operation({
    summary: 'Revoke an OAuth client',
    description: 'Its secret and the tokens that it already has stop working.',
    status: 204,
  })
  revoke(@TracedCaller() caller: Caller, @Param('id', { schema: clientIdParam }) id: string): Promise<void> {
    return this.clients.revoke(caller, id);
  }
}
