import { Content } from '#agent';
import { type Artifact, hasContent, isAtRest, isTerminal, stateOf, type StreamResponse } from '#protocol';
import type { Child } from './child.js';
import type { Parent } from './parent.js';

/**
 * Passes a child's artifacts and progress on to the parent's caller. An artifact is named for the step and its place
 * in the child, so a later attempt replaces what an earlier one left.
 */
export async function relay(
  { execution, task, artifacts }: Parent,
  step: string,
  child: Child,
  event: StreamResponse,
): Promise<void> {
  const renamed = (artifact: Artifact): Artifact => {
    const place = [...child.artifacts.keys()].indexOf(artifact.artifactId) + 1;
    return { ...artifact, artifactId: `${step}/${place}` };
  };

  if ('artifactUpdate' in event) {
    const { artifact, append, lastChunk } = event.artifactUpdate;
    const begun = child.artifacts.get(artifact.artifactId)!.parts.length > artifact.parts.length;
    if (artifact.parts.length > 0)
      artifacts.write({ type: 'artifact', artifact: renamed(artifact), append: append && begun, lastChunk });
  } else if ('task' in event && event.task.artifacts?.length) {
    // Only what is committed can be compared with the snapshot.
    await execution.log.committed();
    for (const artifact of event.task.artifacts) artifacts.mirror(renamed(artifact), isTerminal(child.state));
  } else if ('statusUpdate' in event) {
    const { state, message } = event.statusUpdate.status;
    if (message?.parts.length && !isAtRest(stateOf(state)) && child.waitingFor.length === 0)
      void task.progress(new Content(message.parts));
  }
  // An answer that came as a message would not otherwise reach the caller.
  const answersInWords = child.state === 'completed' && !child.hasArtifacts && !child.mayBeCut;
  if (answersInWords && hasContent(child.said)) {
    await execution.log.committed();
    artifacts.mirror({ artifactId: `${step}/1`, parts: child.said }, true);
  }
  if (execution.log.congested) await execution.log.committed();
}
