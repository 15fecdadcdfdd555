import { type AgentCard, generateAgentCardSignature } from '@a2a-js/sdk';
import { Injectable } from '@nestjs/common';
import type { JSONWebKeySet } from 'jose';
import { Keyring } from '../keys/keyring.js';
import { ALGORITHM } from '../keys/signing-key.js';

/** Apart from the issuer's key set, so that nobody takes an app's key for one that may sign users' tokens. */
export const CARD_KEYS_PATH = '.well-known/card-keys.json';

@Injectable()
export class CardSigner {
  constructor(private readonly keyring: Keyring) {}

  get keys(): JSONWebKeySet {
    return { keys: this.keyring.app ? [this.keyring.app.public.jwk] : [] };
  }

  /** Adds `signatures` to an A2A 1.0 card in its JSON form. An app with no key of its own leaves it unsigned. */
  async sign<Card extends object>(card: Card, agentUrl: string): Promise<Card> {
    const key = this.keyring.app;
    if (!key) return card;
    // Under the agent's own path, because apps with different keys may share one host.
    const jku = `${agentUrl}/${CARD_KEYS_PATH}`;
    const sign = generateAgentCardSignature(key.object, { alg: ALGORITHM, typ: 'JOSE', kid: key.public.id, jku });
    return (await sign(card as AgentCard)) as Card;
  }
}
