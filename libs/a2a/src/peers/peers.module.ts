import { Global, Module } from '@nestjs/common';
import { RegistryRepository } from '#persistence';
import { NetworkClient } from './client/network-client.js';
import { Directory } from './directory/directory.js';
import { ForeignClient } from './foreign/foreign-client.js';
import { PeerConnector } from './peer-connector.js';

const providers = [RegistryRepository, Directory, PeerConnector, NetworkClient, ForeignClient];

/** How an app finds other agents, reaches them, and is found by them. */
@Global()
@Module({ providers, exports: providers })
export class PeersModule {}
