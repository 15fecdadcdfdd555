import { defineApp } from 'rookery';
import { ReceptionistAgent } from './receptionist.agent.js';

export default defineApp({ name: 'receptionist', agents: [ReceptionistAgent] }).serveIfMain(import.meta.url);
