import { defineConfig } from 'vitest/config';
import { base } from '../../vitest.config.js';

const test = { ...base.test, include: ['test/telemetry/prometheus.check.ts'], hookTimeout: 180_000 };

export default defineConfig({ ...base, test });
