// What was dropped on the page: files, and folders of them.

/** What becomes one table. */
export interface Upload {
  name: string;
  source: File | File[];
}

export const uploadOf = (file: File): Upload => ({ name: file.name, source: file });

/** Spark and Hive mark their own files, such as `_SUCCESS`, with an underscore. */
const isHidden = ({ name }: FileSystemEntry) => /^[._]|^(Thumbs\.db|desktop\.ini)$/.test(name) && !name.includes('=');

/** Each is named by its path, so that folders such as `year=2024` become columns. */
async function filesIn(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [new File([file], entry.fullPath.slice(1))];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  // A reader gives its entries in batches, and an empty one at the end.
  for (const children: FileSystemEntry[] = []; ;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    children.push(...batch.filter((child) => !isHidden(child)));
    if (batch.length > 0) continue;
    children.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
    return (await Promise.all(children.map(filesIn))).flat();
  }
}

/** It must be called while the drop event is being handled. */
export function uploadsOf({ items }: DataTransfer): Promise<Upload[]> {
  const uploads = [...items].flatMap((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return [filesIn(entry).then((source): Upload => ({ name: entry.name, source }))];
    return file ? [Promise.resolve(uploadOf(file))] : [];
  });
  return Promise.all(uploads);
}
