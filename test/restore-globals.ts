import { afterAll, vi } from 'vitest';

// The next spec runs in the same process.
afterAll(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});
