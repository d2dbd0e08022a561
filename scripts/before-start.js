import { buildIfNeeded, installIfNeeded } from './steps.js';

installIfNeeded();
buildIfNeeded();
