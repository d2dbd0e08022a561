// The operator's page. It is built apart from the game's, because a server with no game of ours serves it too.
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

export default defineConfig({
  root: fileURLToPath(new URL('client/console', import.meta.url)),
  // Relative, so that it works wherever it is mounted.
  base: './',
  build: {
    outDir: '../../dist/console',
    emptyOutDir: true,
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
  },
});
