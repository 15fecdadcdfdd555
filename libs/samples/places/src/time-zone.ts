/** The time zone of every city in the sample timetable and weather. */
export const CITIES_TIME_ZONE = 'Asia/Shanghai';
