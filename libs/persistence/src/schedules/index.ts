export { type DueSchedule, type FiringRow, ScheduleRepository, type ScheduleRow } from './schedule.repository.js';
