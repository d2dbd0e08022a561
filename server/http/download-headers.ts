import { NOTES_HEADER } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';

/** Percent-encodes all but what RFC 8187 allows in a header's file name. */
const headerSafe = (text: string) =>
  encodeURIComponent(text).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);

function attachment(fileName: string): string {
  return `attachment; filename="${fileName.replace(/[^\w. -]/g, '_')}"; filename*=UTF-8''${headerSafe(fileName)}`;
}

/** Proxies and clients refuse long headers, so a long list ends with a count of the rest. */
function notesHeader(notes: readonly string[]): string {
  for (let count = notes.length; ; count = Math.floor(count * 0.9)) {
    const rest =
      count < notes.length ? [`And ${notes.length - count} more, which "tidekeep convert" lists.`] : [];
    const header = headerSafe(JSON.stringify([...notes.slice(0, count), ...rest]));
    if (header.length <= limits.notesHeaderBytes) return header;
  }
}

export const downloadHeaders = (fileName: string, notes: readonly string[]) => ({
  'Content-Disposition': attachment(fileName),
  [NOTES_HEADER]: notesHeader(notes),
});
