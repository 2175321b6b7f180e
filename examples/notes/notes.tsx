// The list of notes. A write needs no refresh after it: the query is live.

import { useQuery } from 'headrace/react';
import { type ReactNode, useState } from 'react';
import { kysely, type Note } from './database.js';

/** So that `%` and `_` in a search are found as they are. */
const containing = (text: string) => `%${text.replace(/[\\%_]/g, '\\$&')}%`;

export function Notes(): ReactNode {
  const [search, setSearch] = useState('');
  const [writeError, setWriteError] = useState<unknown>();
  const matching = kysely
    .selectFrom('notes')
    .selectAll()
    .where('text', 'ilike', containing(search))
    .orderBy('id', 'desc')
    .compile();
  const { rows, error } = useQuery<Note>(matching.sql, { params: matching.parameters });
  const problem = error ?? writeError;

  const write = (query: { execute(): Promise<unknown> }) =>
    query.execute().then(() => setWriteError(undefined), setWriteError);
  const add = (form: FormData) => write(kysely.insertInto('notes').values({ text: form.get('text') as string }));

  return (
    <>
      <h1>Notes</h1>
      <form action={add}>
        <input name="text" aria-label="New note" placeholder="New note" required disabled={!rows} autoComplete="off" />
        <button disabled={!rows}>Add</button>
      </form>
      <input
        type="search"
        aria-label="Search"
        placeholder="Search"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      {problem instanceof Error && <p role="alert">{problem.message}</p>}
      {rows?.length === 0 && <p>{search ? 'No note has that.' : 'No notes yet.'}</p>}
      <ul>
        {rows?.map(({ id, text, done }) => (
          <li key={id}>
            <label>
              <input
                type="checkbox"
                checked={done}
                onChange={() => void write(kysely.updateTable('notes').set({ done: !done }).where('id', '=', id))}
              />{' '}
              {done ? <s>{text}</s> : text}
            </label>
            <button onClick={() => void write(kysely.deleteFrom('notes').where('id', '=', id))}>Delete</button>
          </li>
        ))}
      </ul>
    </>
  );
}
