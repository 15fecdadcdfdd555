import type { ProviderV3 } from '@ai-sdk/provider';
import type { Settings } from '#config';
import type { Endpoint } from './endpoints.js';
import { loadProvider, PROVIDER_NAMES } from './providers.js';

/** One configured server, whose provider is loaded when it is first asked. */
export class ModelServer {
  private loaded?: Promise<ProviderV3>;

  constructor(
    readonly endpoint: Endpoint,
    private readonly settings: Settings,
  ) {}

  get providerName(): string {
    return PROVIDER_NAMES[this.endpoint.vendor];
  }

  provider(): Promise<ProviderV3> {
    return (this.loaded ??= loadProvider(this.endpoint, this.settings));
  }
}
