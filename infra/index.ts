export { Crawler } from './crawler.js';
export type { CrawlerProps } from './props.js';
export type { ScheduleProps } from './schedule.js';
