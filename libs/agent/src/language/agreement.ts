import type { Content } from '../content.js';
import { readYesOrNo } from './yes-or-no.js';

/** Yes, no or neither. An answer with both data and words counts only if they agree. */
export function agreementIn({ text, data }: Content): boolean | undefined {
  const said = readYesOrNo(text);
  if (data === undefined) return said;
  return typeof data === 'boolean' && (!text.trim() || said === data) ? data : undefined;
}
