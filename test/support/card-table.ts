import { examplePage } from './example-page.ts';

/** The stock SDK reconnects only once it has been in a room for this long. */
export const SDK_MIN_UPTIME_MS = 5000;

export const cardTable = () => examplePage('card-table');
