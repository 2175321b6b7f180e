// The import dialog's fields for how a file is read.

import { type ChoiceName, type Choices, LABELS, MENUS } from './choices.js';

const CHECKBOXES: ChoiceName[] = ['skipBadRows', 'keepsTotals'];
const PLACEHOLDERS: Choices = { skipLines: '0', nullValues: 'NA, N/A, null', rowsKey: 'Detect' };

interface FieldProps {
  name: ChoiceName;
  value: string;
  /** The sheets of a workbook. */
  sheets: string[];
  isAdvised: boolean;
  onChange: (value: string) => void;
}

export function ChoiceField({ name, value, sheets, isAdvised, onChange }: FieldProps) {
  const look = isAdvised ? ' advised' : '';
  if (CHECKBOXES.includes(name)) {
    return (
      <label class={`check${look}`}>
        <input
          type="checkbox"
          checked={value !== ''}
          onChange={({ currentTarget }) => onChange(currentTarget.checked ? 'on' : '')}
        />
        {LABELS[name]}
      </label>
    );
  }
  const menu = name === 'sheet' ? [['', 'The first'], ...sheets.map((sheet) => [sheet, sheet])] : MENUS[name];
  return (
    <label class={`choice${look}`}>
      <span>{LABELS[name]}</span>
      {menu ? (
        <select value={value} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
          {menu.map(([option, label]) => (
            <option key={option} value={option}>
              {label}
            </option>
          ))}
        </select>
      ) : (
        <input
          type="text"
          inputMode={name === 'skipLines' ? 'numeric' : undefined}
          pattern={name === 'skipLines' ? '\\d*' : undefined}
          placeholder={PLACEHOLDERS[name]}
          value={value}
          onInput={({ currentTarget }) => onChange(currentTarget.value)}
        />
      )}
    </label>
  );
}
