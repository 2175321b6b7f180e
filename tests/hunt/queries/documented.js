// The differences from ClickHouse that generated queries meet. docs/differences.md and
// docs/contributing/rare-differences.md list them.

const DIFFERENCES = {
  'intDiv keeps the sign of a narrow operand': /intDivOrZero|intDiv\(.*, -3\)/,
  'IN does not round a decimal': /(c4|toDecimal).* IN \(SELECT/,
};

/** The name of the difference, or nothing. */
export function documentedAs(sql) {
  return Object.keys(DIFFERENCES).find((name) => DIFFERENCES[name].test(sql));
}
