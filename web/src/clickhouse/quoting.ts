// ClickHouse's backslash escapes.

const LETTERS = '0abtnvfre';
const CONTROLS = '\0\x07\b\t\n\v\f\r\x1b';

const hexEscape = (byte: number) => `\\x${byte.toString(16).padStart(2, '0')}`;

/** Fit for a field of TSV, for a parameter and for the inside of quotes. */
export function escaped(value: string | Uint8Array): string {
  if (typeof value !== 'string') return Array.from(value, hexEscape).join('');
  return value.replace(/[\\'`=\0\t\n\r]/g, (special) => hexEscape(special.charCodeAt(0)));
}

export const quotedName = (name: string) => `\`${escaped(name)}\``;

/** `\xFF` stands for a byte, so the text may turn out not to be UTF-8. */
export function unescapedBytes(text: string): Uint8Array {
  const bytes = new TextEncoder().encode(text);
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at] !== 0x5c || at + 1 === bytes.length) {
      bytes[length++] = bytes[at];
      continue;
    }
    const next = String.fromCharCode(...bytes.subarray(at + 1, at + 4));
    if (/^x[\da-f]{2}/i.test(next)) [bytes[length++], at] = [parseInt(next.slice(1), 16), at + 3];
    else if (LETTERS.includes(next[0])) [bytes[length++], at] = [CONTROLS.charCodeAt(LETTERS.indexOf(next[0])), at + 1];
    else if (next[0] < ' ' || '\\\'"`/='.includes(next[0])) bytes[length++] = bytes[++at];
    else bytes[length++] = bytes[at];
  }
  return bytes.subarray(0, length);
}

/** The text of a token, which may be a string or a name in quotes. */
export function unquoted(token: string): string {
  const quote = token[0];
  if (!'\'"`'.includes(quote)) return token;
  const inside = token.slice(1, -1).replace(/\\[^]|(['"`])\1/g, (pair) => (pair === quote + quote ? quote : pair));
  return new TextDecoder('utf-8', { ignoreBOM: true }).decode(unescapedBytes(inside));
}

export const quotedString = (text: string) => `'${escaped(text)}'`;

export const stringList = (texts: string[]) => texts.map(quotedString).join(', ');
