import { Global, Module } from '@nestjs/common';
import { RegistryRepository } from '#persistence';
import { AgentAddresses } from '../cards/agent-addresses.js';
import { NetworkClient } from './client/network-client.js';
import { Directory } from './directory/directory.js';
import { ForeignClient } from './foreign/foreign-client.js';
import { Registration } from './joining/registration.js';
import { PeerConnector } from './peer-connector.js';

const providers = [RegistryRepository, Directory, PeerConnector, NetworkClient, ForeignClient, Registration];

/** How an app finds other agents, reaches them, and is found by them. */
@Global()
@Module({ providers: [...providers, AgentAddresses], exports: providers })
export class PeersModule {}
