import { createHash, type Hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { type ArtifactOptions, Chunk, Content, joinChunks, type Output, partsOf } from '#agent';
import { type Artifact, JsonText, type Part } from '#protocol';
import type { ArtifactEntry, StepFailedEntry } from '../log/entries.js';
import type { RecordedArtifact } from '../log/task-record.js';
import { streamKey } from './effect-guard.js';
import { type Execution, halt } from './execution.js';
import type { Replay } from './replay.js';
import { restoreError, storeError } from './stored-error.js';

/** Writes one execution's artifacts so that a rerun neither repeats them nor splices two attempts. */
export class Artifacts {
  /** How many have been numbered for want of a name. */
  unnamed = 0;
  private readonly used = new Set<string>();
  private readonly digests = new Map<string, Hash>();

  constructor(
    private readonly execution: Execution,
    private readonly replay: Replay,
  ) {}

  emit(output: Output, about: ArtifactOptions = {}): void {
    const artifact = this.describe(about, partsOf(output));
    if (artifact.parts.length === 0) return;
    const earlier = this.earlier(artifact.artifactId);
    if (earlier?.finished && JSON.stringify(earlier.artifact.parts) === JSON.stringify(artifact.parts)) return;
    this.write({ type: 'artifact', artifact, lastChunk: true });
  }

  async stream<Checkpoint>(
    produce: (checkpoint: Checkpoint | undefined) => AsyncIterable<Output | Chunk<Checkpoint>>,
    about: ArtifactOptions = {},
  ): Promise<Content> {
    const head = this.describe(about, []);
    const { artifactId } = head;
    const key = streamKey(artifactId);
    if (this.replay.isPastEnd && this.replay.guard.encloses(key))
      this.replay.enclose(key, () => void drain(produce(undefined)));
    const failed = this.replay.nextTry(key);
    if (failed?.entry.type === 'step-failed') {
      await this.replay.turnOf(failed);
      throw this.failure(failed.entry, { position: failed.position });
    }
    const earlier = this.earlier(artifactId);
    if (earlier?.finished) {
      this.replay.guard.passWithin(key);
      return new Content(joinChunks(earlier.artifact.parts));
    }

    if (this.replay.isPastEnd) return halt();
    const from = earlier?.checkpoint as Checkpoint | undefined;
    const all = earlier && from !== undefined ? [...earlier.artifact.parts] : [];
    const add = (parts: Part[], { checkpoint, last }: Chunk<Checkpoint>['mark']): void => {
      const append = all.length > 0;
      const artifact = append ? { artifactId, parts } : { ...head, parts };
      for (const part of this.write({ type: 'artifact', artifact, append, lastChunk: last, checkpoint }))
        all.push(part);
    };

    const produceAll = async (): Promise<void> => {
      for await (const piece of produce(from)) {
        // Leaving the loop lets the producer clean up.
        if (this.execution.ended) return;
        const { output, mark } = piece instanceof Chunk ? piece : { output: piece, mark: {} };
        const parts = partsOf(output);
        if (parts.length > 0) add(parts, mark);
        if ('last' in mark && mark.last) return;
        if (this.execution.log.congested) await this.execution.log.committed();
      }
      // The end was not known in time to mark the last chunk, and a chunk must have a part.
      if (!this.execution.ended) add([{ text: '' }], { last: true });
    };
    // A producer that continues from a checkpoint skips the steps before it.
    if (from !== undefined) this.replay.guard.passWithin(key);
    this.replay.advance();
    try {
      await this.execution.act(() => this.replay.enclose(key, produceAll), key);
    } catch (thrown) {
      const entry = this.execution.write({
        type: 'step-failed',
        key,
        at: new Date().toISOString(),
        within: this.replay.within,
        error: storeError(thrown),
      });
      await this.replay.order.written(this.execution.paced());
      throw this.failure(entry, { thrown });
    }
    return this.execution.ended ? halt() : new Content(joinChunks(all));
  }

  /** A stream's failure is recorded like a step's, since the skill may catch it and act on it. */
  private failure(entry: StepFailedEntry, { position, thrown }: { position?: number; thrown?: unknown }): unknown {
    this.replay.guard.passWithin(entry.key);
    this.replay.throwing(entry.key, position);
    const error = restoreError(entry.error);
    this.execution.failedStep = { error, original: thrown ?? error };
    return error;
  }

  /** Brings a relayed artifact up to a snapshot of it, sending only what is new where it can. */
  mirror(artifact: Artifact, finished: boolean): void {
    const earlier = this.execution.record.artifacts.get(artifact.artifactId);
    const have = earlier?.artifact.parts ?? [];
    const append = have.length > 0 && isDeepStrictEqual(have, artifact.parts.slice(0, have.length));
    const parts = append ? artifact.parts.slice(have.length) : artifact.parts;
    if (parts.length > 0)
      this.write({ type: 'artifact', artifact: { ...artifact, parts }, append, lastChunk: finished });
  }

  /** Gives the parts as they are stored. A finished artifact is audited by the digest of its parts, as JSON lines. */
  write(entry: ArtifactEntry): Part[] {
    const { artifactId } = entry.artifact;
    const { parts } = this.execution.write(entry).artifact;
    let digest = entry.append ? this.digests.get(artifactId) : createHash('sha256');
    digest ??= digestOf(this.execution.record.artifacts.get(artifactId)?.artifact.parts ?? [], createHash('sha256'));
    this.digests.set(artifactId, digestOf(parts, digest));
    if (entry.lastChunk && !this.execution.undoing) {
      this.execution.log.audit('artifact.finished', { artifactId, sha256: digest.digest('hex') });
      this.digests.delete(artifactId);
    }
    return parts;
  }

  /** What an earlier execution stored. Once this execution has used an id, using it again replaces the artifact. */
  private earlier(artifactId: string): RecordedArtifact | undefined {
    if (this.used.has(artifactId)) return undefined;
    this.used.add(artifactId);
    return this.execution.record.artifacts.get(artifactId);
  }

  private describe({ id, name, description, metadata }: ArtifactOptions, parts: Part[]): Artifact {
    const artifactId = id ?? name ?? `artifact-${++this.unnamed}`;
    return { artifactId: artifactId.replace(/[\0\p{Surrogate}]/gu, '\uFFFD'), name, description, metadata, parts };
  }
}

/** Runs a producer only for the undos of the steps within it. */
async function drain(pieces: AsyncIterable<unknown>): Promise<void> {
  try {
    for await (const _ of pieces);
  } catch {
    // The stream's own outcome is in the record.
  }
}

function digestOf(parts: Part[], digest: Hash): Hash {
  for (const part of parts) new JsonText(part).addTo(digest).update('\n');
  return digest;
}
