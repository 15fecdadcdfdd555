import type { CallToolResult, ContentBlock, Tool } from '@modelcontextprotocol/server';
import type { Run } from '#api';
import type { Part } from '#protocol';
import { ANSWER_TOOL } from './toolbox.js';

const text = (text: string): ContentBlock => ({ type: 'text', text });

export const failure = (reason: string): CallToolResult => ({ isError: true, content: [text(reason)] });

/** A question or a long wait is an error too: the call has no result yet, and a model must not take it for one. */
export function resultOf(run: Run, { outputSchema }: Tool): CallToolResult {
  const { taskId, contextId, traceId, state, answer, steps, question, workflow, output } = run;
  const files = (question ?? steps.flatMap((step) => step.files ?? [])).flatMap((part, index) =>
    blockOf(part, `${taskId}/${index}`),
  );
  const result = {
    content: [text(answer || `The task is ${state}.`), ...files],
    _meta: { 'rookery/run': { taskId, contextId, traceId, state } },
  };
  if (question) {
    const advice = text(`The task waits for the user's answer. Give it with ${ANSWER_TOOL} and the taskId ${taskId}.`);
    return { ...result, content: [...result.content, advice], isError: true };
  }
  if (run.waitingFor) {
    const advice = text(`The task ${taskId} has no result yet. It goes on by itself, so do not start it again.`);
    return { ...result, content: [...result.content, advice], isError: true };
  }
  if (state !== 'completed') return { ...result, isError: true };
  const data = workflow ? output : steps.length === 1 ? steps[0]!.data : undefined;
  if (data === undefined) return outputSchema ? { ...result, isError: true } : result;
  // Many hosts show their model nothing but `content`.
  const json = JSON.stringify(data);
  if (json !== answer && data !== answer) result.content.push(text(json));
  const isObject = typeof data === 'object' && data !== null && !Array.isArray(data);
  return { ...result, structuredContent: isObject ? data : { result: data } };
}

function blockOf({ raw, url, filename, mediaType: mimeType }: Part, place: string): ContentBlock[] {
  if (url !== undefined) return [{ type: 'resource_link', uri: url, name: filename ?? url, mimeType }];
  if (raw === undefined) return [];
  // A2A also allows the URL alphabet, and no padding.
  const data = Buffer.from(raw, 'base64').toString('base64');
  if (mimeType?.startsWith('image/')) return [{ type: 'image', data, mimeType }];
  if (mimeType?.startsWith('audio/')) return [{ type: 'audio', data, mimeType }];
  const uri = `rookery://runs/${place}/${encodeURIComponent(Buffer.from(filename ?? 'file').toString())}`;
  return [{ type: 'resource', resource: { uri, mimeType, blob: data } }];
}
