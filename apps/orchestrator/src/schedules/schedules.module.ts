import { Module } from '@nestjs/common';
import { ScheduleRepository } from '#persistence';
import { OrchestrationModule } from '../orchestration.module.js';
import { ScheduleRunner } from './schedule-runner.js';
import { SchedulesController } from './schedules.controller.js';
import { SchedulesService } from './schedules.service.js';

@Module({
  imports: [OrchestrationModule],
  controllers: [SchedulesController],
  providers: [ScheduleRepository, ScheduleRunner, SchedulesService],
  exports: [ScheduleRepository],
})
export class SchedulesModule {}
