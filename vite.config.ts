import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { defineConfig, type Plugin } from 'vite';
import { compression } from 'vite-plugin-compression2';

const GAME_ICON = 'game-icon:';

/** `import axe from 'game-icon:wood-axe'` gives that one icon of the set, as SVG text. */
function gameIcons(): Plugin {
  const { icons } = createRequire(import.meta.url)('@iconify-json/game-icons/icons.json');
  return {
    name: 'game-icons',
    resolveId: { filter: { id: new RegExp(`^${GAME_ICON}`) }, handler: (id) => `\0${id}` },
    load: {
      filter: { id: new RegExp(`\0${GAME_ICON}`) },
      handler(id) {
        const name = id.slice(GAME_ICON.length + 1);
        if (!icons[name]) this.error(`@iconify-json/game-icons has no icon "${name}"`);
        const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 512 512">${icons[name].body}</svg>`;
        return `export default ${JSON.stringify(svg)}`;
      },
    },
  };
}

/** Only the server validates, and zod would outweigh the menu. */
function refuseZod(): Plugin {
  const isZod = (id: string) => id.includes('/node_modules/zod/');
  return {
    name: 'refuse-zod',
    generateBundle(_, bundle) {
      const ids = Object.values(bundle).flatMap((file) => (file.type === 'chunk' ? file.moduleIds : []));
      if (!ids.some(isZod)) return;
      const importers = ids.filter((id) => !isZod(id) && this.getModuleInfo(id)?.importedIds.some(isZod));
      this.error(`zod is in the page. Use "import type" for ${importers.join(', ')}`);
    },
  };
}

export default defineConfig({
  root: fileURLToPath(new URL('client', import.meta.url)),
  // Relative, so that the page also works under a proxy's path prefix.
  base: './',
  plugins: [gameIcons(), refuseZod(), compression({ algorithms: ['brotliCompress', 'gzip'] })],
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    // Brotli is most of the build, and that is no news.
    rolldownOptions: { checks: { bundlerTimings: false } },
  },
});
