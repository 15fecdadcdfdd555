import { createHmac, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { deriveKey, SecretBox, SigningKey } from '#auth';
import { Settings, SettingsError } from '#config';
import type { ClientEntity } from '#persistence';

type ClientGrant = Pick<ClientEntity, 'id' | 'tenant' | 'scopes'>;

/** What only the orchestrator can do, because only it holds `AUTH_ROOT_KEY`. */
@Injectable()
export class RootKey {
  readonly signer: SigningKey;
  /** Unlike the network's own box, no other app can open it. */
  readonly box: SecretBox;
  readonly #hashKeys: Buffer[];

  constructor({ AUTH_ROOT_KEY = [] }: Settings) {
    const [current] = AUTH_ROOT_KEY;
    if (!current) throw new SettingsError('AUTH_ROOT_KEY: required; `rookery secrets` makes one');
    this.signer = new SigningKey(current);
    this.box = new SecretBox(AUTH_ROOT_KEY);
    this.#hashKeys = AUTH_ROOT_KEY.map((secret) => deriveKey(secret, 'client secrets'));
  }

  /**
   * A secret has 256 random bits, so a slow hash would add nothing. The hash is keyed and covers the client's grant,
   * so that whoever can write to the database can neither add a client nor widen one.
   */
  hash(client: ClientGrant, secret: string): string {
    return this.hashes(client, secret)[0] as string;
  }

  matches(client: ClientEntity, secret: string): boolean {
    const stored = Buffer.from(client.secretHash);
    return this.hashes(client, secret).some(
      (h) => h.length === stored.length && timingSafeEqual(Buffer.from(h), stored),
    );
  }

  private hashes({ id, tenant, scopes }: ClientGrant, secret: string): string[] {
    const text = JSON.stringify([id, tenant, scopes, secret]);
    return this.#hashKeys.map((key) => createHmac('sha256', key).update(text).digest('base64url'));
  }
}
