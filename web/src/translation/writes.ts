// Standard statements that change a server's tables.

import { fault } from '../clickhouse/exceptions.js';
import { summaryCount } from '../clickhouse/querying.js';
import { quotedName } from '../clickhouse/quoting.js';
import type { Search, Session } from '../clickhouse/session.js';

import { converted } from './conversions.js';
import { Expressions } from './expressions.js';
import type { Exported, Expression, Node, Plan, TableName } from './plan.js';
import {
  isOrdinary,
  needsValue,
  type Scratch,
  type ServerColumn,
  type ServerTable,
  structureOf,
  UNSORTED,
} from './scratch.js';
import { orderBy, qualified, type Steps } from './steps.js';
import { refusal } from './values.js';

export interface Writing {
  session: Session;
  /** The settings that a translated statement is sent with. */
  search: Search;
  scratch: Scratch;
  /** Runs the statement on the engine's copies of the tables, and gives the rows that it added there. */
  runLocally(this: void): Promise<number | undefined>;
  tableOf(this: void, name: TableName): ServerTable | undefined;
  /** Does the work with the steps of a plan, perhaps twice. */
  withSteps<T>(this: void, plan: Plan, write: (steps: Steps) => T): Promise<T>;
}

type Of<Kind> = Exported & { kind: Kind };

function columnsNamed({ columns, name: table }: ServerTable, names: string[]): ServerColumn[] {
  return names.map((name) => {
    const column =
      columns.find((own) => own.name === name) ?? columns.find((own) => own.name.toLowerCase() === name.toLowerCase());
    if (!column) throw fault('NO_SUCH_COLUMN_IN_TABLE', `The table ${table[1]} has no column ${name}`);
    return column;
  });
}

function selectInto(steps: Steps, { root }: Plan, columns: ServerColumn[]): string {
  const { expressions } = steps;
  const { sql, order } = steps.relation(root);
  const values = columns.map(({ type }, at) =>
    converted(expressions.column(root.outputs[at]), expressions.type(type), true),
  );
  return `SELECT ${values.join(', ')} FROM ${sql}${orderBy(order)}`;
}

async function insert(
  { table: name, columns: listed, plan }: Of<'insert'>,
  writing: Writing,
): Promise<number | undefined> {
  const { session, search, scratch } = writing;
  // It finds what is wrong with the names and the values.
  const count = await writing.runLocally();
  const table = writing.tableOf(name)!;
  const columns = listed.length > 0 ? columnsNamed(table, listed) : table.columns.filter(isOrdinary);
  const missing = table.columns.find((own) => needsValue(own) && !columns.includes(own));
  if (missing) throw fault('CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN', `The column ${missing.name} needs a value`);
  const names = columns.map((column) => column.name);
  if (!plan) return scratch.upload(session, name, name, names, search).then(() => count);
  const select = await writing.withSteps(plan, (steps) => selectInto(steps, plan, columns));
  const sql = `INSERT INTO ${qualified(name)} (${names.map(quotedName).join(', ')}) ${select}`;
  return summaryCount(await session.write(sql, search), 'written_rows');
}

/** The standard's TIME has no like on a server. */
function checkTypes(columns: ServerColumn[]): void {
  const odd = columns.find(({ type }) => /\b(Time|Interval\w+)\b/.test(type));
  if (odd) throw refusal(`A column of the type ${odd.type}`);
}

const CREATE: Record<string, string> = {
  Create: 'CREATE TABLE',
  IfNotExists: 'CREATE TABLE IF NOT EXISTS',
  OrReplace: 'CREATE OR REPLACE TABLE',
  Replace: 'REPLACE TABLE',
};

async function create({ table, mode, storage, plan }: Of<'create'>, writing: Writing): Promise<number | undefined> {
  await writing.runLocally();
  if (mode === 'IfNotExists' && writing.tableOf(table)) return 0;
  const columns = await writing.scratch.columnsOf(table);
  checkTypes(columns);
  const engine = !storage ? UNSORTED : /^\s*ENGINE/.test(storage) ? storage : `ENGINE = MergeTree ${storage}`;
  const select = plan ? ` AS ${await writing.withSteps(plan, (steps) => selectInto(steps, plan, columns))}` : '';
  const sql = `${CREATE[mode]} ${qualified(table)} (${structureOf(columns)}) ${engine}${select}`;
  const headers = await writing.session.write(sql, writing.search);
  return plan ? summaryCount(headers, 'written_rows') : 0;
}

async function addColumn({ table }: Of<'addColumn'>, writing: Writing): Promise<number> {
  await writing.runLocally();
  const added = (await writing.scratch.columnsOf(table)).slice(writing.tableOf(table)!.columns.length);
  checkTypes(added);
  if (added.some(({ type, kind }) => !kind && !type.startsWith('Nullable')))
    throw refusal('Adding a column that needs a value');
  if (added.length > 0)
    await writing.session.write(`ALTER TABLE ${qualified(table)} ADD COLUMN ${structureOf(added)}`, writing.search);
  return 0;
}

const reads = (node: Node, table: TableName): boolean =>
  (node.step === 'read' && node.name === table.join('.')) || node.children.some((child) => reads(child, table));

async function mutate({ kind, table, columns = [], plan }: Of<'update' | 'delete'>, writing: Writing): Promise<number> {
  const { session, search } = writing;
  const { root } = plan;
  await writing.runLocally();
  const definitions = new Map<number, Expression>();
  for (let node = root; node.step !== 'read'; [node] = node.children) {
    if (node.step !== 'expression') throw refusal(`A correlated subquery in ${kind.toUpperCase()}`);
    for (const [at, value] of node.values.entries()) {
      if (!('column' in value && value.column === node.outputs[at])) definitions.set(node.outputs[at], value);
    }
  }
  // A server runs the subquery again for each part, and would see those that it has changed.
  if (plan.subplans.some(([, node]) => reads(node, table)))
    throw refusal(`A subquery of the same table in ${kind.toUpperCase()}`);
  const targets = columnsNamed(writing.tableOf(table)!, columns);
  const [condition, ...values] = await writing.withSteps(plan, (steps) => {
    const sqlOf = (id: number): string =>
      definitions.has(id) ? own.value(definitions.get(id)!).sql : steps.stored(id, '');
    const own = new Expressions(plan, steps.expressions.target, (node) => steps.relation(node).sql, sqlOf);
    return root.outputs.map((id, at) =>
      at === 0 ? sqlOf(id) : converted(own.column(id), own.type(targets[at - 1].type), true),
    );
  });
  // A mutation that fails stays on the server and holds up the later ones, so its values are tried first.
  const trial = `SELECT count(), sum(ignore(${values.join(', ') || 1})) FROM ${qualified(table)} WHERE ${condition}`;
  const [[count]] = await session.rows(trial, search);
  const assignments = targets.map(({ name }, at) => `${quotedName(name)} = ${values[at]}`).join(', ');
  await session.write(
    `ALTER TABLE ${qualified(table)} ${kind === 'update' ? `UPDATE ${assignments}` : 'DELETE'} WHERE ${condition}`,
    search,
  );
  return Number(count);
}

/** Gives the rows that it affected, if that is known. */
export function write(
  statement: Exclude<Exported, Of<'select' | 'same' | 'other'>>,
  writing: Writing,
): Promise<number | undefined> {
  switch (statement.kind) {
    case 'insert':
      return insert(statement, writing);
    case 'create':
      return create(statement, writing);
    case 'addColumn':
      return addColumn(statement, writing);
    default:
      return mutate(statement, writing);
  }
}
