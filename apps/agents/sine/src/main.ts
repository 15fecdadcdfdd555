import { defineApp } from 'rookery';
import { SineAgent } from './sine.agent.js';

export default defineApp({ agents: [SineAgent] }).serveIfMain(import.meta.url);
