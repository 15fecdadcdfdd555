import { defineApp } from 'rookery';
import { PlanController } from './plan.controller.js';
import { TripAgent } from './trip.agent.js';

export default defineApp({ name: 'trip', agents: [TripAgent], controllers: [PlanController] }).serveIfMain(
  import.meta.url,
);
