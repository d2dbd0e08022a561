// Loaded on demand. Importing fflate itself that way would bring all of it.
export { zipSync } from 'fflate';
