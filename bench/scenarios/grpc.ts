import { grpc } from '../load/callers.js';
import { throughput } from '../scenario.js';

export default throughput({ title: 'Blocking echo over gRPC, 64 connections', binding: grpc, atLeast: 4 });
