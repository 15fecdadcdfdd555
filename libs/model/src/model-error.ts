/**
 * The model is not configured, not reachable, too slow, or gave an unusable answer. The message is fit for a caller:
 * what the server said, which may quote a key, is only in `cause`.
 */
export class ModelError extends Error {
  override readonly name = 'ModelError';
}
