// The engine's messages about a file, in the words of the import dialog. The engine writes them for programmers.

import { type ChoiceName, LABELS, MENUS } from './choices.js';

const SHEET_LIST = /The option `sheet` (?:chooses among|takes one of) '(.*)'(?:, or its number from 1)?/;

const REWORDINGS: [RegExp, string][] = [
  [/ \([A-Z_]+\)$/, ''],
  [/ \(in SQL, [^)]*\)/g, ''],
  [SHEET_LIST, 'Choose another under `sheet`'],
  [/: set the option (`dateOrder`|`decimalSeparator`) to '.+?' or '.+?'( \(line .*\))/, '$2. Say which under $1'],
  [/Name the file's encoding, such as .*? `encoding`/, 'Choose its `encoding`'],
  [/name one with the option `format`, or .*? `encoding`/, 'try another `encoding` or `format`'],
  [/Name the array to read with the setting \w+/, 'Name the array to read under `rowsKey`'],
  [/The option `format: '(\w+)'`/, "`format` '$1'"],
  [/Without the option `format`, its own is detected/, "Set `format` to 'Detect'"],
  [/name it in the option/, 'name it under'],
  [/The option `types` (?:gives a type|makes them numbers)/, 'Its type can be chosen under its name'],
  [/, such as String, with the option `types` of load\(\)/, ', such as String, under its name'],
  [/\. The columns were inferred from the first rows: .*?_inference/, ''],
  [/, which is input_format_\w+/, ''],
  [/\b[Tt]he option (?=`)/g, ''],
];

/** A value of an option, as its menu has it. */
function valueLabel(name: ChoiceName, value: string): string {
  return MENUS[name]?.find(([candidate]) => candidate === value)?.[1] ?? value;
}

export interface Message {
  text: string;
  /** The choices that it advises. */
  advised: ChoiceName[];
}

/** The engine does not always say that a row can be skipped. */
export function refusalOf({ message }: Error): Message {
  const refusal = reworded(message);
  if (refusal.advised.length > 0 || !/\(line \d+[,:]/.test(message)) return refusal;
  return { text: `${refusal.text}. “${LABELS.skipBadRows}” leaves such rows out`, advised: ['skipBadRows'] };
}

export function reworded(message: string): Message {
  const advised: ChoiceName[] = [];
  const text = REWORDINGS.reduce((text, [pattern, words]) => text.replace(pattern, words), message).replace(
    /`(\w+)`(?:( to | )'([^']*)')?/g,
    (whole, word: string, joint?: string, value?: string) => {
      if (!Object.hasOwn(LABELS, word)) return whole;
      const name = word as ChoiceName;
      advised.push(name);
      return `“${LABELS[name]}”${value === undefined ? '' : `${joint}“${valueLabel(name, value)}”`}`;
    },
  );
  return { text, advised };
}

/** The engine tells the names of a workbook's sheets only in its messages. */
export const sheetsIn = (message: string): string[] | undefined => SHEET_LIST.exec(message)?.[1].split("', '");
