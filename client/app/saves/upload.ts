import { limits } from '../../../shared/protocol/limits.ts';

/** A file that was picked or dropped, with its path from the folder that holds all of them. */
export interface ChosenFile {
  path: string;
  file: File;
}

export type Chosen = Iterable<ChosenFile> | AsyncIterable<ChosenFile>;

export const pickedFiles = (files: FileList): ChosenFile[] =>
  [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));

async function* walk(entries: FileSystemEntry[]): AsyncGenerator<ChosenFile> {
  for (const entry of entries) {
    if (entry.isFile) {
      const file = await new Promise<File>((...settle) => (entry as FileSystemFileEntry).file(...settle));
      yield { path: entry.fullPath.slice(1), file };
      continue;
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const readSome = () => new Promise<FileSystemEntry[]>((...settle) => reader.readEntries(...settle));
    for (let some = await readSome(); some.length > 0; some = await readSome()) yield* walk(some);
  }
}

/** Call this within the drop event: the browser empties the transfer afterwards. */
export function droppedFiles({ items, files }: DataTransfer): Chosen {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  return entries.some((entry) => entry.isDirectory) ? walk(entries) : pickedFiles(files);
}

/** Stops at the first file past a limit, so that a whole home folder is refused as quickly as a small one. */
async function collect(chosen: Chosen): Promise<ChosenFile[]> {
  const files: ChosenFile[] = [];
  let totalBytes = 0;
  for await (const each of chosen) {
    totalBytes += each.file.size;
    if (files.push(each) > limits.filesPerSave) {
      throw new Error(
        `That folder has more than ${limits.filesPerSave} files. Choose the folder of one save.`,
      );
    }
    if (totalBytes > limits.importBytes) {
      throw new Error(
        `That is larger than ${limits.importBytes / 2 ** 20} MiB, the most that a save can be.`,
      );
    }
  }
  return files;
}

/** One file goes as it is. A folder, or several files, goes as a zip. */
export async function packUpload(chosen: Chosen): Promise<{ bytes: Uint8Array; fileName: string }> {
  const files = await collect(chosen);
  const [first] = files;
  if (!first) throw new Error('That folder is empty.');
  const read = async (file: File) => new Uint8Array(await file.arrayBuffer());
  const [top = '', ...below] = first.path.split('/');
  if (files.length === 1 && below.length === 0) return { bytes: await read(first.file), fileName: top };
  const { zipSync } = await import('./zip.ts');
  const contents = await Promise.all(files.map(async ({ path, file }) => [path, await read(file)] as const));
  // With a fixed date the same folder gives the same bytes, by which a second try is known for one.
  return {
    bytes: zipSync(Object.fromEntries(contents), { mtime: '2000-01-01' }),
    fileName: below.length > 0 ? `${top}.zip` : '',
  };
}
