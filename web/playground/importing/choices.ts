// What the visitor can say about one file, and the options of `load` that it stands for.

import type { LoadOptions } from 'headrace';

import type { Upload } from '../state/dropped.js';

/** The dialog's name for each choice, by the name that the engine's messages have for it. */
export const LABELS = {
  sheet: 'Sheet',
  delimiter: 'Separator',
  encoding: 'Encoding',
  dateOrder: 'Dates',
  decimalSeparator: 'Numbers',
  header: 'First row',
  format: 'Read as',
  skipLines: 'Lines to skip',
  nullValues: 'Empty values',
  rowsKey: 'Key of the rows',
  skipBadRows: 'Skip bad rows',
  keepsTotals: 'Keep lines of units and totals',
};

export type ChoiceName = keyof typeof LABELS;

/** As the form's fields have them. What is empty is inferred. */
export type Choices = Partial<Record<ChoiceName, string>> & { types?: Record<string, string> };

/** The values of the choices that are menus, with their labels. */
export const MENUS: Partial<Record<ChoiceName, [string, string][]>> = {
  delimiter: [
    ['', 'Detect'],
    [',', 'Comma'],
    [';', 'Semicolon'],
    ['\t', 'Tab'],
    ['|', 'Vertical bar'],
    [' ', 'Space'],
    [':', 'Colon'],
  ],
  encoding: [
    ['', 'UTF-8'],
    ['windows-1252', 'Western (Windows-1252)'],
    ['windows-1250', 'Central European (Windows-1250)'],
    ['windows-1251', 'Cyrillic (Windows-1251)'],
    ['windows-1253', 'Greek (Windows-1253)'],
    ['windows-1254', 'Turkish (Windows-1254)'],
    ['windows-1255', 'Hebrew (Windows-1255)'],
    ['windows-1256', 'Arabic (Windows-1256)'],
    ['macintosh', 'Western (Mac Roman)'],
    ['shift_jis', 'Japanese (Shift JIS)'],
    ['gb18030', 'Chinese (GB 18030)'],
    ['big5', 'Chinese (Big5)'],
    ['euc-kr', 'Korean (EUC-KR)'],
    ['utf-16le', 'UTF-16 LE'],
    ['utf-16be', 'UTF-16 BE'],
  ],
  dateOrder: [
    ['', 'Detect'],
    ['dmy', 'Day first (31/12)'],
    ['mdy', 'Month first (12/31)'],
  ],
  decimalSeparator: [
    ['', 'Detect'],
    ['.', '1,234.5'],
    [',', '1.234,5'],
  ],
  header: [
    ['', 'Detect'],
    ['true', 'Names'],
    ['false', 'Data'],
  ],
  format: [
    ['', 'Detect'],
    ['CSVWithNames', 'Strict CSV'],
    ['TSVRawWithNames', 'Tabs, no quoting'],
    ['JSONEachRow', 'JSON Lines'],
    ['LineAsString', 'Lines of text'],
  ],
};

export const COLUMN_TYPES = ['String', 'Int64', 'Float64', 'Decimal(18, 2)', 'Bool', 'Date32', 'DateTime64(3)'];

const OF_CELLS: ChoiceName[] = [
  'dateOrder',
  'decimalSeparator',
  'header',
  'skipLines',
  'nullValues',
  'skipBadRows',
  'keepsTotals',
];

function choicesOfFile({ name }: File): ChoiceName[] {
  const extension = /\.(\w+)(\.gz|\.zst)?$/.exec(name.toLowerCase())?.[1] ?? '';
  if (/^(parquet|arrows?|feather|native)$/.test(extension)) return [];
  if (/^xls[xm]$/.test(extension)) return OF_CELLS;
  if (/json/.test(extension)) return ['encoding', 'dateOrder', 'format', 'rowsKey', 'skipBadRows'];
  return ['delimiter', 'encoding', 'format', ...OF_CELLS];
}

/** Those that have a meaning for the files, going by their names. */
export const choicesFor = ({ source }: Upload): ChoiceName[] => [...new Set([source].flat().flatMap(choicesOfFile))];

export function loadOptions(choices: Choices, defaults: Record<string, string>): LoadOptions {
  const chosen = (name: ChoiceName) => choices[name] || undefined;
  const types = Object.entries(choices.types ?? {}).filter(([, type]) => type !== '');
  return {
    sheet: chosen('sheet'),
    delimiter: chosen('delimiter'),
    encoding: chosen('encoding'),
    dateOrder: chosen('dateOrder') as LoadOptions['dateOrder'],
    decimalSeparator: chosen('decimalSeparator') as LoadOptions['decimalSeparator'],
    header: choices.header ? choices.header === 'true' : undefined,
    format: chosen('format'),
    skipLines: choices.skipLines ? Number(choices.skipLines) : undefined,
    nullValues: chosen('nullValues')
      ?.split(',')
      .map((text) => text.trim()),
    skipBadRows: Boolean(choices.skipBadRows),
    types: types.length > 0 ? Object.fromEntries(types) : undefined,
    settings: {
      ...defaults,
      input_format_json_rows_key: choices.rowsKey ?? '',
      input_format_skip_units_and_totals: !choices.keepsTotals,
    },
  };
}
