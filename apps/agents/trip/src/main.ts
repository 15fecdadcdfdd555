import { defineApp } from 'rookery';
import { CITIES_TIME_ZONE } from '#samples/places';
import { PlanController } from './plan.controller.js';
import { TripAgent } from './trip.agent.js';

export default defineApp({
  agents: [TripAgent],
  defaults: { TIME_ZONE: CITIES_TIME_ZONE },
  controllers: [PlanController],
}).serveIfMain(import.meta.url);
