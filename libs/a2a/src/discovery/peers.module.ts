import { Global, Module } from '@nestjs/common';
import { ForeignClient, NetworkClient, PeerClient } from '#client';
import { RegistryRepository } from '#persistence';
import { Directory } from '#registry';
import { AgentAddresses } from '../cards/agent-addresses.js';
import { Registration } from './registration.js';

const providers = [RegistryRepository, Directory, PeerClient, NetworkClient, ForeignClient, Registration];

/** How an app finds other agents, reaches them, and is found by them. */
@Global()
@Module({ providers: [...providers, AgentAddresses], exports: providers })
export class PeersModule {}
