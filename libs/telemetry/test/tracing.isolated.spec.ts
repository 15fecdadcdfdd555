import { createRequire } from 'node:module';
import { trace } from '@opentelemetry/api';
import { describe, expect, it } from 'vitest';
import { type Environment, loadSettings } from '#config';
import { Tracing } from '../src/tracing.js';

const TRACE = '4bf92f3577b34da6a3ce929d0e0e4736';
const ON = { OTEL_TRACES_EXPORTER: 'console' };

const start = (env: Environment) => Tracing.start('app', loadSettings({ DATABASE_URL: 'postgres://', ...env }), env);
const request = (headers: Record<string, string> = {}) => ({ header: (name: string) => headers[name] });

describe('with tracing off', () => {
  it.each([{}, { OTEL_TRACES_EXPORTER: 'none' }, { ...ON, OTEL_SDK_DISABLED: 'true' }])(
    'by %j, the SDK is not loaded',
    async (env) => {
      const tracing = await start(env);
      expect(tracing.records(tracing.admit(request()))).toBe(false);
      expect(Object.keys(createRequire(import.meta.url).cache).filter((path) => path.includes('sdk-node'))).toEqual([]);
    },
  );

  it("the caller's trace passes through", async () => {
    const headers = { traceparent: `00-${TRACE}-00f067aa0ba902b7-01`, tracestate: 'vendor=1' };
    expect((await start({})).admit(request(headers))).toEqual(headers);
  });
});

it.each(['', 'nonsense', `00-${TRACE}-0000000000000000-01`, `00-${TRACE}-00f067aa0ba902b7-01,again`])(
  'the traceparent %j begins a new trace',
  async (traceparent) => {
    const origin = (await start(ON)).admit(request({ traceparent, tracestate: 'vendor=1' }));
    expect(origin).toEqual({ traceparent: expect.stringMatching(/^00-(?!4bf92f35)\w{32}-\w{16}-01$/), span: {} });
  },
);

it('samples the share that the standard settings name', async () => {
  const tracing = await start({
    ...ON,
    OTEL_TRACES_SAMPLER: 'parentbased_traceidratio',
    OTEL_TRACES_SAMPLER_ARG: '0.1',
  });
  const sampled = Array.from({ length: 20_000 }, () => tracing.admit(request())).filter(({ span }) => span);
  // Seven standard deviations each way.
  expect(Math.abs(sampled.length - 2000)).toBeLessThan(300);
});

it('refuses settings that would otherwise trace everything or nothing in silence', async () => {
  expect(() => start({ ...ON, OTEL_TRACES_SAMPLER_ARG: '10%' })).toThrow('OTEL_TRACES_SAMPLER_ARG: expected a share');
  await expect(start({ OTEL_TRACES_EXPORTER: 'otpl' })).rejects.toThrow('OTEL_TRACES_EXPORTER names no exporter');
});

it('leaves the global tracer with the provider that came first', async () => {
  await start(ON);
  const first = trace.getTracer('library');
  const second = await start({ ...ON, OTEL_TRACES_SAMPLER: 'always_off' });
  expect(trace.getTracer('library')).toBe(first);
  expect(second.records(second.admit(request()))).toBe(false);
});
