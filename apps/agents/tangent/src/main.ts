import { defineApp } from 'rookery';
import { TangentAgent } from './tangent.agent.js';

export default defineApp({ agents: [TangentAgent] }).serveIfMain(import.meta.url);
