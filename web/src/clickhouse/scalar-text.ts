// The types that are numbers in a server's columns and strings in JavaScript.

import type { Type } from './types.js';

const MS_PER_DAY = 86_400_000;

export const dayText = (ms: number) => new Date(ms).toISOString().slice(0, 10);

const ipv4Text = (address: number) => [24, 16, 8, 0].map((shift) => (address >>> shift) & 255).join('.');

function ipv6Text(view: DataView, at: number): string {
  const groups = Array.from({ length: 8 }, (_, group) => view.getUint16(at + 2 * group).toString(16));
  const text = groups.join(':');
  const embedded = /^0:0:0:0:0:(?:(ffff:)|0:(?!0:))/.exec(text);
  if (embedded) return `::${embedded[1] ?? ''}${ipv4Text(view.getUint32(at + 12))}`;
  const [zeros] = [...text.matchAll(/:?\b0(:0)+\b:?/g)].sort(
    (a, b) => b[0].replaceAll(':', '').length - a[0].replaceAll(':', '').length,
  );
  return zeros ? `${text.slice(0, zeros.index)}::${text.slice(zeros.index + zeros[0].length)}` : text;
}

function uuidText(view: DataView, at: number): string {
  const half = (offset: number) => view.getBigUint64(offset, true).toString(16).padStart(16, '0');
  return (half(at) + half(at + 8)).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

function clockText(ticks: bigint, scale: number): string {
  const digits = String(ticks < 0 ? -ticks : ticks).padStart(scale + 1, '0');
  const seconds = Number(digits.slice(0, digits.length - scale));
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map((part) =>
    String(Math.floor(part)).padStart(2, '0'),
  );
  return `${ticks < 0 ? '-' : ''}${parts.join(':')}${scale > 0 ? `.${digits.slice(-scale)}` : ''}`;
}

/** The width of a value, and how to write the one at an offset. */
export function scalarText(type: Type): [width: number, (view: DataView, at: number) => string] | undefined {
  switch (type.kind) {
    case 'date':
      return type.width === 2
        ? [2, (view, at) => dayText(view.getUint16(at, true) * MS_PER_DAY)]
        : [4, (view, at) => dayText(view.getInt32(at, true) * MS_PER_DAY)];
    case 'enum':
      return [
        type.width,
        (view, at) => type.names.get(type.width === 1 ? view.getInt8(at) : view.getInt16(at, true)) ?? '',
      ];
    case 'clock':
      return [
        type.width,
        (view, at) =>
          clockText(type.width === 4 ? BigInt(view.getInt32(at, true)) : view.getBigInt64(at, true), type.scale),
      ];
    case 'uuid':
      return [16, uuidText];
    case 'ipv4':
      return [4, (view, at) => ipv4Text(view.getUint32(at, true))];
    case 'ipv6':
      return [16, ipv6Text];
    default:
      return undefined;
  }
}
