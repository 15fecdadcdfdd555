import { Injectable } from '@nestjs/common';
import type { Reservation } from '#capacity';
import { Settings } from '#config';
import { FileLinks } from '#files';
import { Directory, type Peer, type PeerInstance, type PeerSession } from '#registry';
import { callerOfTask } from '../log/ownership.js';
import { RuntimeEvents } from '../log/runtime-events.js';
import type { TaskRecord } from '../log/task-record.js';
import { HOPS_HEADER, ROOT_HEADER, TIMEOUT_HEADER, VERSION_HEADER } from '../queries/request-context.js';
import { Balancer } from './balancer.js';
import { PeerConnector } from './peer-connector.js';

/** What all of an app's calls share. */
@Injectable()
export class Delegator {
  private readonly balancers = new Map<string | undefined, Balancer>();

  constructor(
    readonly directory: Directory,
    readonly settings: Settings,
    readonly events: RuntimeEvents,
    readonly links: FileLinks,
    private readonly connector: PeerConnector,
  ) {}

  get openBreakers(): number {
    return [...this.balancers.values()].reduce((sum, balancer) => sum + balancer.openBreakers, 0);
  }

  /** A tenant's own agents have their own breakers, so that it cannot open one for everybody. */
  balancerOf({ tenant }: Peer): Balancer {
    if (!this.balancers.has(tenant)) this.balancers.set(tenant, new Balancer());
    return this.balancers.get(tenant)!;
  }

  /** The peer with the instances that it has now, or as it was if it has left the directory. */
  relocate(parent: TaskRecord, peer: Peer): Promise<Peer> {
    return this.directory
      .locate(peer.agent, peer.version, peer.skill, callerOfTask(parent), peer.range)
      .catch(() => peer);
  }

  /** Where a child at an enrolled agent can be reached now. The instance that went away may have been replaced. */
  async replicasOf(parent: TaskRecord, peer: Peer): Promise<PeerInstance[]> {
    const { instances } = await this.relocate(parent, peer);
    const replicas = this.directory.replicasOf(peer.agent, callerOfTask(parent));
    return replicas.length > 0 ? replicas : instances;
  }

  /** A session on behalf of a task's user, under its trace. */
  connect(
    parent: TaskRecord,
    peer: Peer,
    instance: PeerInstance,
    signal: AbortSignal,
    attempt?: { deadline: number; traceparent: string; memory?: Reservation },
  ): PeerSession {
    const { traceparent, tracestate, hops = 0 } = parent.turn.origin;
    const headers: Record<string, string> = {
      traceparent: attempt?.traceparent ?? traceparent,
      [HOPS_HEADER]: String(hops + 1),
    };
    if (tracestate) headers.tracestate = tracestate;
    if (attempt && attempt.deadline < Infinity)
      headers[TIMEOUT_HEADER] = String(Math.max(0, Math.round(attempt.deadline - Date.now())));
    if (peer.enrolled) headers[ROOT_HEADER] = parent.row.rootId ?? parent.row.id;
    if (peer.enrolled && peer.range) headers[VERSION_HEADER] = encodeURIComponent(peer.range);
    return this.connector.connect(peer, instance, {
      from: parent.row.agent,
      caller: callerOfTask(parent),
      headers,
      signal,
      memory: attempt?.memory,
    });
  }
}
