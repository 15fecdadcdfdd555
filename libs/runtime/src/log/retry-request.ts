import type { Message } from '#protocol';

/** What a message that retries a task says in its metadata. */
export function retryIn({ metadata }: Message): { of: string; force: boolean } | undefined {
  return typeof metadata?.retryOf === 'string' ? { of: metadata.retryOf, force: metadata.force === true } : undefined;
}
