import type { Run, RunEvent } from '#api';
import { print, printable, remark } from '../terminal/output.js';

/** Shows one turn of a run: progress on stderr, streamed text as it comes, and then the answer. */
export class RunDisplay {
  /** The artifact that is being written out, and all its text so far. */
  private streamed?: { id: string; text: string };
  private isMidLine = false;
  private readonly stepStates = new Map<string, string>();

  constructor(private readonly shows: { progress: boolean; streams: boolean }) {}

  readonly onEvent = (event: RunEvent): void => {
    if (event.type === 'status' && (event.state === 'working' || event.waitingFor) && event.text)
      this.progress(event.text);
    if (event.type === 'artifact' && this.shows.streams) this.stream(event);
    if (event.type === 'step') {
      const { id, agent, skill, state } = event.step;
      const line = `${[agent, skill].filter(Boolean).join('/') || id}: ${state}`;
      if (this.stepStates.get(id) !== line) this.progress(line);
      this.stepStates.set(id, line);
    }
  };

  finish(run: Run): void {
    this.endLine();
    if (run.state === 'canceled') return remark('Canceled.');
    const answer = run.answer || (run.output === undefined ? '' : JSON.stringify(run.output));
    if (run.state === 'failed') return remark(answer || `Failed: ${run.error?.message}`);
    if (run.waitingFor && !run.question) return remark(`${answer}. To follow it: rookery tasks watch ${run.taskId}`);
    if (answer.trim() !== this.streamed?.text.trim()) print(answer);
    for (const { url, filename = 'File' } of run.steps.flatMap(({ files }) => files ?? []))
      if (url) remark(`${filename}: ${url}`);
  }

  private stream({ artifact, append, lastChunk }: Extract<RunEvent, { type: 'artifact' }>): void {
    // What arrives whole is either the answer, which is printed at the end, or a step towards it.
    if (!append && lastChunk) return;
    if (!append || this.streamed?.id !== artifact.artifactId) {
      this.endLine();
      this.streamed = { id: artifact.artifactId, text: '' };
    }
    const text = artifact.parts.map((part) => part.text ?? '').join('');
    this.streamed.text += text;
    if (text) this.isMidLine = !text.endsWith('\n');
    process.stdout.write(printable(text));
  }

  private progress(text: string): void {
    if (!this.shows.progress) return;
    this.endLine();
    remark(`  · ${text}`);
  }

  private endLine(): void {
    if (this.isMidLine) process.stdout.write('\n');
    this.isMidLine = false;
  }
}
