// Trees, from the indented lines of an EXPLAIN.

export interface Branch<T> {
  item: T;
  children: Branch<T>[];
}

export function outline<T>(lines: string[], read: (text: string) => T): Branch<T>[] {
  const roots: Branch<T>[] = [];
  const ancestors: { indent: number; children: Branch<T>[] }[] = [{ indent: -1, children: roots }];
  for (const line of lines.filter((line) => line.trim())) {
    const [indent, children] = [line.search(/\S/), [] as Branch<T>[]];
    while (ancestors[ancestors.length - 1].indent >= indent) ancestors.pop();
    ancestors[ancestors.length - 1].children.push({ item: read(line.slice(indent)), children });
    ancestors.push({ indent, children });
  }
  return roots;
}

export const itemsOf = <T>(branches: Branch<T>[]): T[] =>
  branches.flatMap(({ item, children }) => [item, ...itemsOf(children)]);
