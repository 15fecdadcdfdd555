import { httpJson } from '../load/callers.js';
import { throughput } from '../scenario.js';

export default throughput({ title: 'Blocking echo over HTTP+JSON, 64 connections', binding: httpJson, atLeast: 4 });
