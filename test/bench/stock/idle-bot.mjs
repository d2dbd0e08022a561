// Joins, and then does nothing.
export { decodes, options } from './bot.mjs';

export default function play() {}
