import { existsSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { crc32 } from 'node:zlib';
import type { RequestHandler } from 'express';
import expressStaticGzip from 'express-static-gzip';

/** Names a build of the page. Its assets have hashes in their names, so its index changes with any of them. */
export function buildOf(folder: string | undefined): string {
  const index = folder && join(folder, 'index.html');
  return index && existsSync(index) ? crc32(readFileSync(index)).toString(16) : '0';
}

/** Serves a folder, with the `.br` or `.gz` form of a file where there is one. */
export function servePage(folder: string): RequestHandler {
  return expressStaticGzip(folder, {
    enableBrotli: true,
    orderPreference: ['br'],
    serveStatic: {
      cacheControl: false,
      setHeaders(response, path) {
        const hashed = path.startsWith(join(folder, 'assets') + sep);
        response.setHeader('Cache-Control', hashed ? 'public, max-age=31536000, immutable' : 'no-cache');
      },
    },
  });
}
