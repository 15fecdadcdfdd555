import { Injectable } from '@nestjs/common';
import { ApplicationConfig } from '@nestjs/core';
import { publicUrl, Settings } from '#config';
import type { AgentInterface } from '#protocol';
import { AgentCatalog, type CallbackAddresses, type FileAddresses } from '#runtime';

/** Where the hosted agents are reached. It comes from the settings, never from a request's headers. */
@Injectable()
export class AgentAddresses implements CallbackAddresses, FileAddresses {
  servesGrpc = false;

  constructor(
    private readonly settings: Settings,
    private readonly catalog: AgentCatalog,
    private readonly application: ApplicationConfig,
  ) {}

  pathOf(agent: string): string {
    const prefix = this.application.getGlobalPrefix().split('/').filter(Boolean);
    return ['', ...prefix, 'agents', agent].join('/');
  }

  publicUrlOf(agent: string): string {
    return publicUrl(this.settings) + this.pathOf(agent);
  }

  callbackUrlOf(agent: string, token: string): string {
    return `${this.publicUrlOf(agent)}/callbacks/${token}`;
  }

  /** An app with no public address of its own is reached through its orchestrator. */
  filesBaseOf(agent: string): string {
    const { PUBLIC_URL, ORCHESTRATOR_URL } = this.settings;
    return ORCHESTRATOR_URL && !PUBLIC_URL ? `${ORCHESTRATOR_URL}/api/v1` : this.publicUrlOf(agent);
  }

  /** In order of preference. */
  interfacesOf(agent: string): AgentInterface[] {
    const url = this.publicUrlOf(agent);
    // Only on request: ADK refuses a whole card if one of its interfaces is at another origin, as gRPC's port is.
    const grpc = this.servesGrpc ? this.settings.PUBLIC_GRPC_URL : undefined;
    const overHttp = (protocolVersion: string) =>
      ['JSONRPC', 'HTTP+JSON'].map((protocolBinding) => ({ url, protocolBinding, protocolVersion }));
    // 0.3 has no `tenant` with which to choose among several agents on one port.
    const isAlone = this.catalog.all.length === 1;
    return [
      ...overHttp('1.0'),
      ...(grpc ? [{ url: grpc, protocolBinding: 'GRPC', protocolVersion: '1.0', tenant: agent }] : []),
      ...overHttp('0.3'),
      ...(grpc && isAlone ? [{ url: grpc, protocolBinding: 'GRPC', protocolVersion: '0.3' }] : []),
    ];
  }
}
