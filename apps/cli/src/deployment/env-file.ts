import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { z } from 'zod';
import { Failure } from '../failure.js';

/** Compose drops quotes, and a comment after a value. Kubernetes keeps both. */
const ASSIGNMENT = /^[A-Za-z_]\w*=(?!["']|.*\s#)/;

/** Settings that Kustomize and Compose read alike. Whatever an operator has added to the file stays as it is. */
export class EnvFile {
  readonly existed: boolean;
  private readonly lines: string[];
  private isChanged = false;

  constructor(readonly path: string) {
    this.existed = existsSync(path);
    const text = this.existed ? new TextDecoder().decode(readFileSync(path)).trimEnd() : '';
    if (/\r(?!\n)/.test(text)) throw new Failure(`${path}: its lines end in CR alone. Save it with LF or CRLF.`);
    this.lines = text ? text.split('\n').map((line) => line.trim()) : [];
    const odd = this.lines.findIndex((line) => line && !line.startsWith('#') && !ASSIGNMENT.test(line));
    if (odd >= 0) {
      throw new Failure(
        `${path}, line ${odd + 1}: expected NAME=value, without quotes or a comment, which Kubernetes would keep.`,
      );
    }
  }

  /** A blank value counts as unset. */
  get(name: string): string | undefined {
    return this.lines[this.indexOf(name)]?.slice(name.length + 1).trim() || undefined;
  }

  /** An error names the setting and never its value. */
  read<Value>(name: string, schema: z.ZodType<Value>): Value {
    const result = schema.safeParse(this.get(name));
    if (result.success) return result.data;
    throw new Failure(`${this.path}: ${name}: ${result.error.issues[0]?.message}`);
  }

  set(name: string, value: string): void {
    if (this.get(name) === value) return;
    const index = this.indexOf(name);
    this.lines[index < 0 ? this.lines.length : index] = `${name}=${value}`;
    this.isChanged = true;
  }

  /** Gives the value that the file has, or else puts this one there. */
  keep(name: string, value: string): string {
    const kept = this.get(name) ?? value;
    this.set(name, kept);
    return kept;
  }

  /** Whether there was anything to write. It is renamed into place, so that a crash cannot cut a key short. */
  save(): boolean {
    if (!this.isChanged) return false;
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    writeFileSync(`${this.path}.draft`, `${this.lines.join('\n')}\n`, { mode: 0o600, flush: true });
    renameSync(`${this.path}.draft`, this.path);
    return true;
  }

  private indexOf(name: string): number {
    return this.lines.findLastIndex((line) => line.startsWith(`${name}=`));
  }
}
