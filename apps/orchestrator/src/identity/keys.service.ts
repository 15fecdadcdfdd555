import { Injectable, NotFoundException, type OnModuleInit } from '@nestjs/common';
import type { JWTPayload } from 'jose';
import type { EntityManager } from 'typeorm';
import { AuditLog } from '#audit';
import { type Caller, certify, generateSecret, isCertified, platformCaller, SigningKey, TrustStore } from '#auth';
import { Settings } from '#config';
import { type SigningKeyEntity, SigningKeyRepository } from '#persistence';
import { RootKey } from './root-key.js';

/** Beyond a token's lifetime, for a token that was being signed as its key was replaced. */
const OVERLAP_MARGIN_MS = 60_000;

/** The keys with which the token endpoint signs. The root key vouches for them, so they rotate with no restart. */
@Injectable()
export class KeysService implements OnModuleInit {
  private opened?: SigningKey;

  constructor(
    private readonly keys: SigningKeyRepository,
    private readonly root: RootKey,
    private readonly trust: TrustStore,
    private readonly audit: AuditLog,
    private readonly settings: Settings,
  ) {}

  async onModuleInit(): Promise<void> {
    await this.change(async (transaction) => {
      const key = await this.keys.signing(transaction);
      if (key && isCertified([this.root.signer.public], 'signing-key', key)) return;
      await this.replace(platformCaller('configuration'), transaction);
    });
  }

  list(): Promise<SigningKeyEntity[]> {
    return this.keys.list();
  }

  async sign(claims: JWTPayload): Promise<string> {
    const row = await this.keys.signing();
    if (!row) throw new Error('There is no signing key. `rookery keys rotate` makes one');
    if (this.opened?.public.id !== row.id) this.opened = new SigningKey(this.root.box.decrypt(row.encrypted, row.id));
    return this.opened.signToken(claims, this.settings.AUTH_TOKEN_TTL);
  }

  /** Tokens of the old key go on working until they expire. */
  rotate(caller: Caller): Promise<SigningKeyEntity> {
    return this.change((transaction) => this.replace(caller, transaction));
  }

  /** Tokens of the key stop working at once. If it is the one that signs, a new one takes its place. */
  revoke(caller: Caller, id: string): Promise<void> {
    return this.change(async (transaction) => {
      if (!(await this.keys.remove(id, transaction))) throw new NotFoundException(`There is no signing key ${id}`);
      await this.audit.record({ action: 'key.revoked', caller, detail: { id } }, transaction);
      if (!(await this.keys.signing(transaction))) await this.replace(caller, transaction);
    });
  }

  private async replace(caller: Caller, transaction: EntityManager): Promise<SigningKeyEntity> {
    const secret = generateSecret();
    const key = new SigningKey(secret).public;
    const certificate = certify(this.root.signer, 'signing-key', key.toString());
    const encrypted = this.root.box.encrypt(secret, key.id);
    const row = { id: key.id, ...certificate, encrypted, createdAt: new Date(), expiresAt: null };
    await this.keys.replace(row, this.settings.AUTH_TOKEN_TTL + OVERLAP_MARGIN_MS, transaction);
    await this.audit.record({ action: 'key.created', caller, detail: { id: key.id } }, transaction);
    return row;
  }

  private change<Result>(work: (transaction: EntityManager) => Promise<Result>): Promise<Result> {
    return this.trust.change(async (transaction) => {
      await this.keys.lock(transaction);
      return work(transaction);
    });
  }
}
