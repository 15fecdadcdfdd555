import { defineApp } from 'rookery';
import { ReceptionistAgent } from './receptionist.agent.js';

export default defineApp({ agents: [ReceptionistAgent] }).serveIfMain(import.meta.url);
