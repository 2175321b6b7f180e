// A JSON value, an array, a map or a tuple as a tree that unfolds. Only what is unfolded exists in the page.

import { ChevronRight } from 'lucide-preact';
import { useMemo, useState } from 'preact/hooks';

import { count, counted } from '../format.js';
import { nestedWriter } from './cell-text.js';
import { elementType, isSelfDescribing, parseType, tupleNames } from './types.js';

/** So many members are shown at a time. */
const PAGE = 100;
const LONGEST_PREVIEW = 200;

export interface TypedValue {
  value: unknown;
  type: string;
}

interface Member extends TypedValue {
  name: string;
}

export function membersOf({ value, type }: TypedValue, zone: string): Member[] {
  if (typeof value !== 'object' || value === null || value instanceof Date || value instanceof Uint8Array) return [];
  const parsed = parseType(type);
  if (value instanceof Map) {
    const writeKey = nestedWriter(parsed.args[0], zone);
    return Array.from(value, ([key, value]: unknown[]) => ({ name: writeKey(key), value, type: parsed.args[1] }));
  }
  // SQL counts elements from 1.
  const named = Object.entries(value).map(([key, member]: [string, unknown], index) => {
    return { name: Array.isArray(value) ? String(index + 1) : key, value: member };
  });
  if (isSelfDescribing(parsed)) return named.map((member) => ({ ...member, type: 'Dynamic' }));
  if (parsed.name === 'Array') return named.map((member) => ({ ...member, type: parsed.args[0] }));
  return tupleNames(parsed).map((name, index) => ({
    name: name || String(index + 1),
    value: (value as Record<string, unknown>)[name || index],
    type: elementType(parsed.args[index]),
  }));
}

function Branch({ member, zone }: { member: Member; zone: string }) {
  const [isOpen, setOpen] = useState(false);
  const members = useMemo(() => membersOf(member, zone), [member]);
  const text = useMemo(() => nestedWriter(member.type, zone)(member.value), [member]);
  const name = <span class="member-name">{member.name}</span>;
  if (members.length === 0) {
    return (
      <p>
        {name} <span data-kind={member.value === null ? 'null' : typeof member.value}>{text}</span>
      </p>
    );
  }
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight />
        {name}{' '}
        <span class="one-line">
          {isOpen
            ? counted(members.length, Array.isArray(member.value) ? 'item' : 'key')
            : text.slice(0, LONGEST_PREVIEW)}
        </span>
      </summary>
      {isOpen && <ValueTree members={members} zone={zone} />}
    </details>
  );
}

export function ValueTree({ members, zone }: { members: Member[]; zone: string }) {
  const [shown, setShown] = useState(PAGE);
  return (
    <ul class="value-tree">
      {members.slice(0, shown).map((member, index) => (
        <li key={index}>
          <Branch member={member} zone={zone} />
        </li>
      ))}
      {members.length > shown && (
        <li>
          <button class="button small" onClick={() => setShown(shown + PAGE)}>
            Show more of {count(members.length)}
          </button>
        </li>
      )}
    </ul>
  );
}
