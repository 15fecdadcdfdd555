import { defineApp } from 'rookery';
import { ProbeAgent } from './probe.agent.js';

export default defineApp({ agents: [ProbeAgent] }).serveIfMain(import.meta.url);
