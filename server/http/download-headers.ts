import { create as attachment } from 'content-disposition';
import { NOTES_HEADER } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';

/** Proxies and clients refuse long headers, so a long list ends with a count of the rest. */
function notesHeader(notes: readonly string[]): string {
  for (let count = notes.length; ; count = Math.floor(count * 0.9)) {
    const rest =
      count < notes.length ? [`And ${notes.length - count} more, which "tidekeep convert" lists.`] : [];
    const header = encodeURIComponent(JSON.stringify([...notes.slice(0, count), ...rest]));
    if (header.length <= limits.notesHeaderBytes) return header;
  }
}

export const downloadHeaders = (fileName: string, notes: readonly string[]) => ({
  'Content-Disposition': attachment(fileName),
  [NOTES_HEADER]: notesHeader(notes),
});
