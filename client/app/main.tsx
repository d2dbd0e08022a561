import { effect } from '@preact/signals';
import { render } from 'preact';
import { settings } from '../ui/settings.ts';
import { App } from './app.tsx';
import './parts/parts.css';

effect(() => {
  document.documentElement.classList.toggle('reduced-motion', settings.value.reducedMotion);
});

render(<App />, document.getElementById('app') as HTMLElement);
