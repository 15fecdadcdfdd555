import { defineApp } from 'rookery';
import { ConformanceAgent } from './conformance.agent.js';

export default defineApp({ agents: [ConformanceAgent] }).serveIfMain(import.meta.url);
