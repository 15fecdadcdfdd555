import { appendFileSync, closeSync, fstatSync, openSync, readSync } from 'node:fs';

/** One time that a skill acted. */
export interface Effect {
  idempotencyKey: string;
  version: string;
}

/** Notes an effect outside the database, as a bank would see it: what was done, and under which idempotency key. */
export function noteEffect(businessKey: string, idempotencyKey: unknown, version: string): void {
  appendFileSync(process.env.EFFECTS_FILE!, `${businessKey} ${String(idempotencyKey)} ${version}\n`);
}

/** Follows the file of effects, and reads each line once. */
export class EffectsReader {
  private readonly effects = new Map<string, Effect[]>();
  private position = 0;

  constructor(readonly file: string) {}

  /** What has been done so far, by business key. */
  read(): Map<string, Effect[]> {
    const descriptor = openSync(this.file, 'r');
    const added = Buffer.alloc(fstatSync(descriptor).size - this.position);
    readSync(descriptor, added, { position: this.position });
    closeSync(descriptor);
    this.position += added.lastIndexOf('\n') + 1;
    for (const line of added.toString().split('\n').slice(0, -1)) {
      const [businessKey, idempotencyKey, version] = line.split(' ') as [string, string, string];
      this.effects.set(businessKey, [...(this.effects.get(businessKey) ?? []), { idempotencyKey, version }]);
    }
    return this.effects;
  }
}
