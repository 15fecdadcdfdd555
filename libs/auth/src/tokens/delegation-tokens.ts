import { Injectable } from '@nestjs/common';
import type { JWTPayload } from 'jose';
import { LRUCache } from 'lru-cache';
import { Settings } from '#config';
import type { Caller } from '../caller.js';
import { Keyring } from '../keys/keyring.js';
import type { SigningKey } from '../keys/signing-key.js';
import { grantedSkills, grantsTenant } from '../trust/enrolment.js';
import { type Trust, TrustStore } from '../trust/trust-store.js';
import { APP_ISSUER, delegatedClaims, REGISTRY_AUDIENCE } from './network-claims.js';

const CACHE_CHARACTERS = 4_000_000;

/** What this app signs with its own key. It needs no round trip, and no token of the user's. */
@Injectable()
export class DelegationTokens {
  private readonly issued: LRUCache<string, Promise<string>>;

  constructor(
    private readonly keyring: Keyring,
    private readonly trust: TrustStore,
    private readonly settings: Settings,
  ) {
    this.issued = new LRUCache({
      ttl: Math.ceil(settings.AUTH_DELEGATION_TTL / 2),
      maxSize: CACHE_CHARACTERS,
      sizeCalculation: (_token, claims) => claims.length * 3,
    });
  }

  /** A short-lived token with which the agent `from` calls the agent `to`, and no other, for `caller`. */
  async issue({ caller, from, to }: { caller: Caller; from: string; to: string }): Promise<string> {
    return this.sign(delegatedClaims(caller, from, to));
  }

  /** For the routes marked `@RequireApp()`. It acts for no user. */
  async forApp(): Promise<string> {
    return this.sign({ iss: APP_ISSUER, aud: REGISTRY_AUDIENCE });
  }

  /** Whether this app's enrolment covers a call. A foreign agent cannot check that, so the caller does. */
  async mayCall(agent: string, skill: string, tenant: string): Promise<boolean> {
    const covers = ({ keys }: Trust) => {
      const enrolment = keys.get(this.keyring.app?.public.id ?? '')?.enrolment;
      if (!enrolment || !grantsTenant(enrolment, tenant)) return false;
      return grantedSkills(enrolment, agent)?.includes(skill) ?? true;
    };
    return covers(this.trust.current) || covers(await this.trust.refresh());
  }

  /** Vouches for a text. The signature grants nothing, so it may be stored where others can read it. */
  attest(text: string): string {
    return this.key.sign('attestation', text);
  }

  /** Whether the enrolled app `name` made the signature with `attest`. */
  isAttested(name: string, text: string, signature: string): boolean {
    return [...this.trust.current.keys.values()].some(
      ({ key, enrolment }) => enrolment?.name === name && key.verifies('attestation', text, signature),
    );
  }

  private sign(claims: JWTPayload): Promise<string> {
    const cacheKey = JSON.stringify(claims);
    let token = this.issued.get(cacheKey);
    if (!token) this.issued.set(cacheKey, (token = this.key.signToken(claims, this.settings.AUTH_DELEGATION_TTL)));
    return token;
  }

  private get key(): SigningKey {
    if (!this.keyring.app) throw new Error('This app has no AUTH_APP_KEY. `rookery enrol` gives it one');
    return this.keyring.app;
  }
}
