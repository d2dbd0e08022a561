// npm runs this before it packs, and for an install from git, which has no dist/. It also runs after any install
// in a checkout, where one without the development packages has nothing to build with.
import { existsSync } from 'node:fs';
import { buildIfNeeded } from './steps.js';

if (existsSync('node_modules/vite')) buildIfNeeded();
