import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { deriveKey } from './secrets.js';

const IV_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts what is stored, with AES-256-GCM. The first key encrypts, and any of them decrypts. */
export class SecretBox {
  readonly #keys: Buffer[];

  constructor(secrets: readonly string[]) {
    this.#keys = secrets.map((secret) => deriveKey(secret, 'encryption'));
  }

  /** False in an app that has no `AUTH_DATA_KEY`. */
  get available(): boolean {
    return this.#keys.length > 0;
  }

  /** `context` names where the value belongs. Decrypting needs the same context, so a value cannot be moved to another row. */
  encrypt(text: string, context = ''): string {
    const [key] = this.#keys;
    if (!key) throw new Error('Storing credentials needs AUTH_DATA_KEY, which is not set');
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv('aes-256-gcm', key, iv).setAAD(Buffer.from(context));
    return Buffer.concat([iv, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString('base64url');
  }

  decrypt(encrypted: string, context = ''): string {
    const bytes = Buffer.from(encrypted, 'base64url');
    for (const key of this.#keys) {
      try {
        const cipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES });
        cipher.setAAD(Buffer.from(context)).setAuthTag(bytes.subarray(-TAG_BYTES));
        return Buffer.concat([cipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), cipher.final()]).toString();
      } catch {
        // An earlier key may have encrypted it.
      }
    }
    throw new Error('A stored secret cannot be decrypted: it was altered, or its key is no longer configured');
  }
}
