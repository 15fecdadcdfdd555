import type { Problem } from '#api';

/** A request that was refused, or got no answer. */
export class RookeryError extends Error {
  override readonly name = 'RookeryError';

  constructor(
    message: string,
    /** The HTTP status, or 0 if no whole answer came. */
    readonly status: number,
    readonly problem?: Problem,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  /** Whether the same request may succeed later. */
  get isTransient(): boolean {
    return [0, 429, 502, 503, 504].includes(this.status);
  }

  /** The refusal in the server's own words: those of a problem document, or of an OAuth error. */
  static async of(response: Response): Promise<RookeryError> {
    const { url, status } = response;
    const body = (await response.json().catch(() => null)) as Partial<
      Problem & { error: string; error_description: string }
    > | null;
    const reason = body?.detail ?? body?.error_description ?? body?.title ?? body?.error;
    const message = typeof reason === 'string' ? reason : `${url} answered ${status}. Is that a Rookery network's URL?`;
    return new RookeryError(message, status, body?.detail === undefined ? undefined : (body as Problem));
  }

  static unreachable(url: string, error: unknown): RookeryError {
    const { code, message } = ((error as Error).cause ?? error) as Error & { code?: string };
    return new RookeryError(
      `Cannot reach ${new URL(url).origin} (${code ?? message}). Is the network running?`,
      0,
      undefined,
      { cause: error },
    );
  }
}
