import { Controller, Get, Header, Post, Req, Res } from '@nestjs/common';
import { ApiBody, ApiConsumes, ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { JSONWebKeySet } from 'jose';
import { z } from 'zod';
import { AuditLog } from '#audit';
import {
  type Caller,
  hasScope,
  Public,
  RateLimits,
  scopeName,
  TOKEN_PATH,
  TrustStore,
  UNIDENTIFIED,
  userClaims,
} from '#auth';
import { Settings } from '#config';
import { isUnavailable } from '#persistence';
import { ClientsService } from './clients.service.js';
import { KeysService } from './keys.service.js';
import { OAuthError, readTokenRequest, type TokenRequest } from './token-request.js';

const text = { type: 'string' };
const TOKEN_FORM = {
  type: 'object',
  required: ['grant_type'],
  properties: {
    grant_type: { ...text, enum: ['client_credentials'] },
    client_id: text,
    client_secret: text,
    scope: text,
  },
  example: {
    grant_type: 'client_credentials',
    client_id: `client-${'0'.repeat(20)}`,
    client_secret: 'its secret',
    scope: 'a2a',
  },
};
const tokenSchema = z.object({
  access_token: z.string(),
  token_type: z.literal('Bearer'),
  expires_in: z.int(),
  scope: z.string(),
});

/** The built-in issuer, for networks that have no OIDC provider. */
@ApiTags('Tokens')
@Controller()
@Public()
export class IssuerController {
  constructor(
    private readonly clients: ClientsService,
    private readonly keys: KeysService,
    private readonly trust: TrustStore,
    private readonly limits: RateLimits,
    private readonly audit: AuditLog,
    private readonly settings: Settings,
  ) {}

  @Get('.well-known/jwks.json')
  @Header('cache-control', 'no-cache')
  @ApiOperation({ summary: "The issuer's public keys", description: "They verify users' tokens, and no app's." })
  @ApiResponse({ status: 200, description: 'A JSON Web Key Set' })
  jwks(): JSONWebKeySet {
    return { keys: [...this.trust.current.keys.values()].filter((k) => !k.enrolment).map(({ key }) => key.jwk) };
  }

  @Post(TOKEN_PATH)
  @ApiOperation({
    summary: 'Get a token by client credentials',
    description:
      'OAuth 2.0. The id and secret go in Basic authentication or in the form. `POST /api/v1/clients` gives both.',
  })
  @ApiConsumes('application/x-www-form-urlencoded')
  @ApiBody({ schema: TOKEN_FORM })
  @ApiResponse({ status: 200, description: 'The token', standardSchema: tokenSchema })
  @ApiResponse({ status: 'default', description: 'An OAuth error: `error` and `error_description`' })
  async token(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    reply.header('cache-control', 'no-store');
    try {
      const asked = readTokenRequest(request.body, request.headers.authorization);
      reply.status(200).send(await this.issue(await this.authenticate(asked, request.ip), asked.scopes));
    } catch (caught) {
      const error = isUnavailable(caught) ? new OAuthError(503, 'temporarily_unavailable', 'Try again') : caught;
      if (!(error instanceof OAuthError)) throw error;
      if (error.status === 401) reply.header('www-authenticate', 'Basic realm="rookery"');
      if (error.status >= 429) reply.header('retry-after', 1);
      reply.status(error.status).send({ error: error.code, error_description: error.message });
    }
  }

  private async authenticate({ id, secret }: TokenRequest, address: string): Promise<Caller> {
    const client = await this.clients.authenticate(id, secret);
    if (client && this.limits.bucketOf(client).take()) return client;
    const error =
      client || !this.limits.countFailure(address)
        ? new OAuthError(429, 'temporarily_unavailable', 'Too many token requests')
        : new OAuthError(401, 'invalid_client', 'The client is unknown or revoked, or its secret is wrong');
    const detail = { status: error.status, route: TOKEN_PATH, address };
    this.audit.refused({ caller: client ?? UNIDENTIFIED, reason: error.message, detail });
    throw error;
  }

  private async issue(client: Caller, asked: string[]): Promise<object> {
    if (!asked.every((scope) => scopeName.safeParse(scope).success)) {
      throw new OAuthError(400, 'invalid_scope', 'A scope is malformed');
    }
    const missing = asked.filter((scope) => !hasScope(client, scope));
    if (missing.length > 0) throw new OAuthError(400, 'invalid_scope', `Missing scope: ${missing.join(', ')}`);
    const scopes = asked.length > 0 ? asked : client.scopes;
    const { subject: sub, tenant } = client;
    const token = await this.keys.sign(userClaims({ sub, tenant, scopes, clientId: sub }));
    await this.audit.record({ action: 'token.issued', caller: client, detail: { scopes } });
    const lifetime = Math.floor(this.settings.AUTH_TOKEN_TTL / 1000);
    return { access_token: token, token_type: 'Bearer', expires_in: lifetime, scope: scopes.join(' ') };
  }
}
