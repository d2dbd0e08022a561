const LITTER = /(^|\/)(__MACOSX|\.git|\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini)(\/|$)/i;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;
/** At four bytes each, this leaves room for an extension in the 255 bytes that file systems allow. */
const STEM_CHARACTERS = 60;
const SHOWN_CHARACTERS = 160;

/** What file managers, archivers and git leave in a folder. */
export const isLitter = (path: string): boolean => LITTER.test(path);

/** A path from a user's zip or folder, short enough to quote in one line. */
export const shownPath = (path: string): string =>
  path
    .slice(0, SHOWN_CHARACTERS)
    .toWellFormed()
    .replace(/\p{Cc}/gu, '?');

export function listPaths(paths: readonly string[]): string {
  const shown = paths.slice(0, 3).map(shownPath).join(', ');
  return paths.length > 3 ? `${shown} and ${paths.length - 3} more` : shown;
}

/** A name in any script, as a file name that is safe on every system and in a header. */
export function safeFileName(name: string, extension: string): string {
  const cleaned = name
    .toWellFormed()
    .replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}<>:"/\\|?*]/gu, '_')
    .replace(/^[.\s-]+/, '');
  const stem =
    [...cleaned]
      .slice(0, STEM_CHARACTERS)
      .join('')
      .replace(/[.\s]+$/, '') || 'world';
  return `${WINDOWS_DEVICE.test(stem) ? '_' : ''}${stem}${extension}`;
}
