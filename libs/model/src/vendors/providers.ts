import type { ProviderV3 } from '@ai-sdk/provider';
import type { RequestInit } from 'undici';
import { proxyFor, type Settings } from '#config';
import { type Endpoint, type Vendor, withExtraFields } from './endpoints.js';

/** OpenTelemetry's `gen_ai.provider.name` for each. */
export const PROVIDER_NAMES: Record<Vendor, string> = {
  openai: 'openai',
  compatible: 'openai',
  azure: 'azure.ai.openai',
  anthropic: 'anthropic',
  google: 'gcp.gemini',
  deepseek: 'deepseek',
};

/** Each is loaded on first use, so that an app pays only for its own vendor, and one with no model for none. */
export async function loadProvider(endpoint: Endpoint, settings: Settings): Promise<ProviderV3> {
  const { vendor, baseUrl: baseURL } = endpoint;
  const fetch = await fetchFor(endpoint, settings);
  // Given no key, a provider sends the vendor's usual variable, which is not meant for another address.
  const options = { baseURL, fetch, apiKey: endpoint.apiKey ?? (baseURL && 'none') };
  switch (vendor) {
    case 'openai':
      return (await import('@ai-sdk/openai')).createOpenAI(options);
    case 'azure':
      return (await import('@ai-sdk/azure')).createAzure(options);
    case 'anthropic':
      return (await import('@ai-sdk/anthropic')).createAnthropic(options);
    case 'google':
      return (await import('@ai-sdk/google')).createGoogleGenerativeAI(options);
    case 'deepseek':
      return (await import('@ai-sdk/deepseek')).createDeepSeek(options);
    case 'compatible':
      return (await import('@ai-sdk/openai-compatible')).createOpenAICompatible({
        // It files Gemini's thought signatures under this name, and sends back only those filed under "google".
        name: 'google',
        baseURL: baseURL!,
        apiKey: endpoint.apiKey,
        fetch,
        includeUsage: true,
        supportsStructuredOutputs: settings.MODEL_JSON_MODE === 'json_schema',
      });
  }
}

async function fetchFor({ extraBody }: Endpoint, settings: Settings): Promise<typeof globalThis.fetch> {
  const { Agent, fetch, Pool, ProxyAgent } = await import('undici');
  // A model may think in silence for longer than undici's five minutes.
  const timeouts = { connectTimeout: settings.CONNECT_TIMEOUT, headersTimeout: 0, bodyTimeout: 0 };
  const dispatcher = new Agent({
    factory(origin) {
      const uri = proxyFor(settings, new URL(origin));
      return uri ? new ProxyAgent({ uri, ...timeouts }) : new Pool(origin, timeouts);
    },
  });
  return (url, init) => {
    const given = init?.body as string;
    const body = extraBody
      ? JSON.stringify(withExtraFields(JSON.parse(given) as Record<string, unknown>, extraBody))
      : given;
    return fetch(url as string, { ...(init as RequestInit), body, dispatcher }) as Promise<Response>;
  };
}
