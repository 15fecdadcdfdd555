import { createPublicKey, type KeyObject } from 'node:crypto';
import { Injectable, type OnApplicationShutdown, type OnModuleInit, ServiceUnavailableException } from '@nestjs/common';
import { z } from 'zod';
import { Settings } from '#config';
import { Refreshed } from '#persistence';
import { isPrivateChannel } from '../keys/keyring.js';

const discoverySchema = z.object({ issuer: z.string(), jwks_uri: z.url({ protocol: /^https?$/ }) });
const jwkSchema = z.looseObject({ kid: z.string(), alg: z.string(), use: z.string() }).partial();
const jwksSchema = z.object({ keys: z.array(jwkSchema) });

interface Published {
  issuer: string;
  keys: z.output<typeof jwkSchema>[];
}

export interface ProviderKeys {
  issuer: string;
  keys: { kid?: string; alg?: string; object: KeyObject }[];
}

/** The keys of the provider at `AUTH_ISSUER`. The app starts without them, and keeps them through an outage. */
@Injectable()
export class OidcProvider implements OnModuleInit, OnApplicationShutdown {
  readonly keys: Refreshed<Published, ProviderKeys>;

  constructor(private readonly settings: Settings) {
    this.keys = new Refreshed({
      name: 'The keys of AUTH_ISSUER',
      load: () => this.discover(),
      build: ({ issuer, keys }) => ({ issuer, keys: keys.flatMap(importSigningKey) }),
      everyMs: settings.AUTH_REFRESH * 6,
      spacingMs: Math.min(settings.AUTH_REFRESH, 1000),
    });
  }

  onModuleInit(): void {
    if (this.settings.AUTH_ISSUER) void this.keys.start();
  }

  onApplicationShutdown(): void {
    void this.keys.stop();
  }

  /** Auth0's issuer ends in a slash and Keycloak's does not, so the setting may be written either way. */
  isNamedBy(issuer: unknown): boolean {
    return typeof issuer === 'string' && issuer.replace(/\/$/, '') === this.settings.AUTH_ISSUER;
  }

  /** The issuer as the provider spells it, which clients compare exactly. */
  async issuer(): Promise<string> {
    if (!this.keys.current) await this.keys.refresh();
    if (!this.keys.current) throw new ServiceUnavailableException('The OIDC provider cannot be reached');
    return this.keys.current.issuer;
  }

  private async discover(): Promise<Published> {
    const document = await this.fetchJson(`${this.settings.AUTH_ISSUER}/.well-known/openid-configuration`);
    const { issuer, jwks_uri } = discoverySchema.parse(document);
    if (!this.isNamedBy(issuer)) throw new Error(`its discovery document names another issuer, ${issuer}`);
    if (!isPrivateChannel(jwks_uri)) throw new Error('its jwks_uri is not https');
    return { issuer, ...jwksSchema.parse(await this.fetchJson(jwks_uri)) };
  }

  private async fetchJson(url: string): Promise<unknown> {
    const signal = AbortSignal.timeout(this.settings.CONNECT_TIMEOUT);
    const response = await fetch(url, { signal, redirect: 'error' });
    if (response.ok) return response.json();
    await response.body?.cancel();
    throw new Error(`${url} answered ${response.status}`);
  }
}

/** A set may also hold encryption keys, and kinds that Node does not know. RFC 7517 says to skip those. */
function importSigningKey(jwk: Published['keys'][number]): ProviderKeys['keys'] {
  if (jwk.use !== undefined && jwk.use !== 'sig') return [];
  try {
    return [{ kid: jwk.kid, alg: jwk.alg, object: createPublicKey({ key: jwk, format: 'jwk' }) }];
  } catch {
    return [];
  }
}
