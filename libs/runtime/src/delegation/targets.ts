import { type CallOptions, TaskFailure } from '#agent';
import type { Caller } from '#auth';
import type { Directory, Peer } from '#registry';
import type { Attempt } from '../log/entries.js';

export function isAt(attempt: Attempt, peer: Pick<Peer, 'agent' | 'skill' | 'version'>): boolean {
  return attempt.agent === peer.agent && attempt.skill === peer.skill && attempt.version === peer.version;
}

/** Who may take one call: the skill that was named, then the caller's fallbacks, then the registry's stand-ins. */
export class Targets {
  private primary?: Peer;

  constructor(
    private readonly skill: string,
    private readonly options: CallOptions,
    private readonly caller: Caller,
    private readonly directory: Directory,
  ) {}

  async first(): Promise<Peer> {
    try {
      return (this.primary = await this.directory.resolve(this.skill, this.caller, { version: this.options.version }));
    } catch (error) {
      // A skill that nobody offers surely never started. A mistake in the call is no reason to go elsewhere.
      const isAbsent =
        error instanceof TaskFailure && !['missing_scope', 'ambiguous_skill'].includes(error.details.code);
      const fallback = isAbsent ? await this.fallback([]) : undefined;
      if (!fallback) throw error;
      return fallback;
    }
  }

  /** Where a recorded attempt went, whatever the skill's name would lead to now. */
  recorded({ agent, version, skill, fallback }: Attempt): Promise<Peer> {
    return this.directory.locate(agent, version, skill, this.caller, fallback ? undefined : this.options.version);
  }

  /** The next that has not been tried. */
  async fallback(attempts: Attempt[]): Promise<Peer | undefined> {
    const isNew = (peer: Peer | undefined): boolean => !!peer && !attempts.some((attempt) => isAt(attempt, peer));
    for (const skill of this.options.fallback ?? []) {
      const peer = await this.directory.resolve(skill, this.caller, {}).catch(passOver);
      if (isNew(peer)) return peer;
    }
    const [original] = attempts;
    if (original && !original.fallback) this.primary ??= await this.recorded(original).catch(passOver);
    return this.primary && this.directory.standIns(this.primary, this.caller).find(isNew);
  }

  isFallback(peer: Peer, attempts: Attempt[]): boolean {
    const [original] = attempts;
    return original ? original.fallback === true || !isAt(original, peer) : peer !== this.primary;
  }
}

export function passOver(error: unknown): undefined {
  if (error instanceof TaskFailure) return undefined;
  throw error;
}
