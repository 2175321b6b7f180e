// The steps of a plan as nested SELECTs, in which each column has its id for a name.

import { quotedName } from '../clickhouse/quoting.js';
import { contains } from '../clickhouse/types.js';
import { aggregate, frameOf, positional } from './aggregates.js';
import { columnName, Expressions, type Target } from './expressions.js';
import type { AggregateCall, Node, OrderKey, Plan, TableName } from './plan.js';
import { asKey, cast, defaultOf, failingIf, literal, refusal, type Value } from './values.js';

/** A server keeps no order through a subquery. So its keys are carried along, for the step that needs it. */
export interface Relation {
  /** In brackets. */
  sql: string;
  order: OrderKey[];
}

/** A column by its id, or with what it is computed from. */
type Selected = number | [id: number, sql: string];

export const qualified = (table: TableName) => table.map(quotedName).join('.');

const keyList = (order: OrderKey[]) =>
  order
    .map(
      ({ id, descending, nullsFirst }) =>
        `${columnName(id)}${descending ? ' DESC' : ''}${nullsFirst ? ' NULLS FIRST' : ''}`,
    )
    .join(', ');
export const orderBy = (order: OrderKey[]) => (order.length > 0 ? ` ORDER BY ${keyList(order)}` : '');
const names = (ids: number[]) => ids.map(columnName).join(', ');

function select(columns: Selected[], rest: string, order: OrderKey[] = []): Relation {
  const byId = new Map(
    [...order.map(({ id }) => id), ...columns].map((own) => (typeof own === 'number' ? [own, columnName(own)] : own)),
  );
  const list = [...byId].map(([id, sql]) => (sql === columnName(id) ? sql : `${sql} AS ${columnName(id)}`));
  return { sql: `(SELECT ${list.join(', ') || 1} ${rest})`, order };
}

const JOINS: Record<string, string | undefined> = {
  'All false false': 'ALL INNER',
  'All true false': 'ALL LEFT',
  'All false true': 'ALL RIGHT',
  'All true true': 'ALL FULL',
  'SinglePerLeft true false': 'ALL LEFT',
  'OnePerLeft true false': 'ANY LEFT',
  'OnePerLeft false false': 'SEMI LEFT',
  'None true false': 'ANTI LEFT',
};

export class Steps {
  readonly expressions: Expressions;
  /** The ids under which recursions read their last round. */
  readonly #recursions = new Set<number>();
  /** For the columns that the plan has not. */
  #nextId: number;

  /** `tables` has those of the server, by the names that the plan gives them. */
  constructor(
    private readonly plan: Plan,
    private readonly tables: Map<string, TableName>,
    target: Target,
  ) {
    this.expressions = new Expressions(plan, target, (node) => this.relation(node).sql);
    this.#nextId = plan.columns.length;
  }

  /** A stored column, with its zone spelled out. */
  stored(id: number, table: string): string {
    const { type } = this.expressions.column(id);
    const sql = `${table}${quotedName(this.plan.columns[id].name)}`;
    const needsCast =
      this.plan.columns[id].type.includes('LowCardinality') || contains(type, ({ kind }) => kind === 'time');
    return needsCast ? cast(sql, type) : sql;
  }

  #keys(ids: number[]): string {
    return ids.map((id) => asKey(this.expressions.column(id))).join(', ');
  }

  relation(node: Node): Relation {
    if (node.step === 'other') throw refusal(node.name);
    const { expressions } = this;
    const inputs = node.step === 'recursive' ? [] : node.children.map((child) => this.relation(child));
    const [input, other] = inputs;
    const from = `FROM ${input?.sql}`;
    switch (node.step) {
      case 'nothing':
        return select(
          node.outputs.map((id) => [id, defaultOf(expressions.column(id).type)]),
          'WHERE 0',
        );
      case 'read':
        return this.#read(node);
      case 'expression':
        return select(
          node.outputs.map((id, at) => [id, expressions.exact(node.values[at])]),
          from,
          input.order,
        );
      case 'filter':
        return select(node.outputs, `${from} WHERE ${expressions.all(node.conditions)}`, input.order);
      case 'sorting':
        return select(node.outputs, from, node.order);
      case 'distinct':
        return select(
          node.outputs,
          `${from}${orderBy(input.order)} LIMIT 1 BY ${this.#keys(node.keys) || 1}`,
          input.order,
        );
      case 'limit': {
        const kind = node.keys ? ` BY ${this.#keys(node.keys)}` : node.hasTies ? ' WITH TIES' : '';
        return select(
          node.outputs,
          `${from}${orderBy(input.order)} LIMIT ${node.offset}, ${node.rows}${kind}`,
          input.order,
        );
      }
      case 'arrayJoin': {
        const arrays = node.arrays.map(([element, array]) => `${columnName(array)} AS ${columnName(element)}`);
        return select(
          node.outputs,
          `${from} ${node.isLeft ? 'LEFT ' : ''}ARRAY JOIN ${arrays.join(', ')}`,
          input.order,
        );
      }
      case 'aggregating':
        return this.#aggregating(node, input);
      case 'window':
        return this.#window(node, from);
      case 'join':
        return this.#join(node, input, other);
      case 'union': {
        const branch = ({ sql }: Relation, at: number) =>
          select(
            node.outputs.map((id, place) => [id, expressions.exact(node.inputs[at][place])]),
            `FROM ${sql}`,
          ).sql;
        return select(node.outputs, `FROM (${inputs.map(branch).join(' UNION ALL ')})`);
      }
      case 'intersect':
      case 'except': {
        // Numbering the copies of a row makes them rows of their own.
        const [left, right] = [input, other].map(({ sql }, side) => {
          const ids = node.children[side].outputs;
          const keys = ids.map((id, at) => `${this.#keys([id])} AS _k${at}`);
          return `(SELECT ${keys.join(', ')}, row_number() OVER (PARTITION BY ${this.#keys(ids)}) FROM ${sql})`;
        });
        return select(
          node.outputs.map((id) => [id, `_k${node.children[0].outputs.indexOf(id)}`]),
          `FROM (${left} ${node.step.toUpperCase()} DISTINCT ${right})`,
        );
      }
      case 'recursive':
        return this.#recursive(node);
    }
  }

  #source(node: Node<'read'>, ids: number[]): Relation {
    const placeOf = (id: number) => node.ids.indexOf(id);
    const table = this.tables.get(node.name);
    if (node.stored && table)
      return select(
        ids.map((id) => [id, this.stored(id, 'stored.')]),
        `FROM ${qualified(table)} AS stored`,
      );
    if (node.shared) {
      const [subplan, columns] = node.shared;
      const rows = this.#recursions.has(subplan)
        ? `_round${subplan}`
        : this.relation(this.expressions.subplan(subplan)!).sql;
      return select(
        ids.map((id) => [id, `shared.${columnName(columns[placeOf(id)])}`]),
        `FROM ${rows} AS shared`,
      );
    }
    if (node.numbers) {
      const [first, step, count] = node.numbers;
      return select(
        ids.map((id) => [id, cast(`${first} + number * ${step}`, this.expressions.column(id).type)]),
        `FROM numbers(${count})`,
      );
    }
    if (!node.rows || !['values', 'system.one'].includes(node.name)) throw refusal(`Reading ${node.name}`);
    const cell = (id: number, row: number) =>
      literal(node.rows![row][placeOf(id)], this.expressions.column(id).type, this.expressions.target.hasWideDates);
    const columnOf = (id: number) => `[${node.rows!.map((_, row) => cell(id, row)).join(', ')}][number + 1]`;
    return select(
      ids.map((id) => [id, columnOf(id)]),
      `FROM numbers(${node.rows.length})`,
    );
  }

  #read(node: Node<'read'>): Relation {
    if (node.conditions.length === 0) return this.#source(node, node.outputs);
    const conditions = this.expressions.all(node.conditions);
    const mentioned = new Set(conditions.match(/\b_c\d+/g));
    const ids = node.ids.filter((id) => node.outputs.includes(id) || mentioned.has(columnName(id)));
    return select(node.outputs, `FROM ${this.#source(node, ids).sql} WHERE ${conditions}`);
  }

  /** Without an order of its own, it takes the rows in the order that they come in. */
  #aggregate<Argument>(call: AggregateCall<Argument>, all: Value[], inputOrder: OrderKey[], over?: string): string {
    const count = all.length - call.orders.length;
    const own = call.orders.map((order, at) => ({ ...order, sql: all[count + at].sql }));
    return aggregate({
      name: call.name,
      args: all.slice(0, count),
      parameters: call.parameters.map((parameter) => this.expressions.value(parameter)),
      order: own.length > 0 ? own : inputOrder.map((key) => ({ ...key, sql: columnName(key.id) })),
      result: this.expressions.column(call.id).type,
      over,
    });
  }

  #aggregating(node: Node<'aggregating'>, input: Relation): Relation {
    const { expressions } = this;
    const { keys, sets, setNumber } = node;
    const calls = node.calls.map((call): Selected => {
      const args = call.args.map((arg) => expressions.exactValue(arg));
      return [call.id, this.#aggregate(call, args, input.order)];
    });
    // Without any aggregate, a server would not make one group of all rows.
    if (calls.length === 0) calls.push([this.#nextId++, 'count()']);
    const grouped = (values: [number, string][], from: string, by: number[]) => {
      const keyed = select([...node.children[0].outputs, ...values], from, input.order);
      return select([...by, ...calls], `FROM ${keyed.sql}${by.length > 0 ? ` GROUP BY ${names(by)}` : ''}`);
    };
    const ids = keys.map(([id]) => id);
    if (!sets)
      return grouped(
        keys.map(([id, key]) => [id, asKey(expressions.exactValue(key))]),
        `FROM ${input.sql}`,
        ids,
      );

    // Each row is repeated for each set, with the default in place of the keys that the set leaves out.
    const numbers = sets.map((_, number) => number);
    const totals = numbers.filter((number) => node.totalsNothing && sets[number].length === 0);
    const leftOut = (at: number) =>
      'constant' in keys[at][1] ? expressions.exact(keys[at][1]) : defaultOf(expressions.column(ids[at]).type);
    const values = keys.map(([id, key], at): [number, string] => {
      const having = numbers.filter((number) => sets[number].includes(at));
      return [id, `if(has([${having.join(', ')}], _set), ${asKey(expressions.exactValue(key))}, ${leftOut(at)})`];
    });
    const repeated = `FROM ${input.sql} ARRAY JOIN CAST([${numbers.filter((number) => !totals.includes(number)).join(', ')}] AS Array(UInt32)) AS _set`;
    const parts = [
      select(node.outputs, `FROM ${grouped([...values, [setNumber!, '_set']], repeated, [...ids, setNumber!]).sql}`)
        .sql,
    ];
    for (const number of totals) {
      const fixed = new Map([
        ...ids.map((id, at): [number, string] => [id, leftOut(at)]),
        [setNumber!, `toUInt32(${number})`],
      ]);
      const columns = node.outputs.map((id): Selected => [id, fixed.get(id) ?? columnName(id)]);
      parts.push(select(columns, `FROM ${grouped([], `FROM ${input.sql}`, []).sql}`).sql);
    }
    return select(node.outputs, `FROM (${parts.join(' UNION ALL ')})`);
  }

  #window(node: Node<'window'>, from: string): Relation {
    const keys = `${node.keys.length > 0 ? `PARTITION BY ${this.#keys(node.keys)}` : ''}${orderBy(node.order)}`;
    const calls = node.calls.map((call): Selected => {
      const args = call.args.map((id) => this.expressions.column(id));
      if (call.isAggregate) return [call.id, this.#aggregate(call, args, [], ` OVER (${keys} ${frameOf(call)})`)];
      return [call.id, cast(positional(call, args, keys), this.expressions.column(call.id).type)];
    });
    return select([...node.outputs, ...calls], from);
  }

  /** Both the engine and a server without `join_use_nulls` pad with the default of a column's type. */
  #join(node: Node<'join'>, left: Relation, right: Relation): Relation {
    const kind = JOINS[`${node.matches} ${node.keepsLeft} ${node.keepsRight}`];
    if (!kind) throw refusal('ANY JOIN other than LEFT');
    const conditions = node.conditions.map((condition) => this.expressions.joinCondition(condition)).join(' AND ');
    const joined = (rows: string) =>
      !conditions && kind === 'ALL INNER'
        ? `FROM ${rows} AS l CROSS JOIN ${right.sql} AS r`
        : `FROM ${rows} AS l ${kind} JOIN ${right.sql} AS r ON ${conditions || '1 = 1'}`;
    const [leftIds, rightIds] = node.children.map(({ outputs }) => outputs);
    if (node.matches === 'None') {
      // A server would copy the keys into the right side's columns.
      const kept = select(
        node.outputs.filter((id) => leftIds.includes(id)),
        joined(left.sql),
      );
      const padded = (id: number): Selected =>
        rightIds.includes(id) ? [id, defaultOf(this.expressions.column(id).type)] : id;
      return select(node.outputs.map(padded), `FROM ${kept.sql}`);
    }
    if (node.matches !== 'SinglePerLeft') return select(node.outputs, joined(left.sql));
    const [row, matches] = [this.#nextId++, this.#nextId++];
    const numbered = select([...leftIds, [row, 'row_number() OVER ()']], `FROM ${left.sql}`);
    const counted = select(
      [...node.outputs, [matches, `count() OVER (PARTITION BY ${columnName(row)})`]],
      joined(numbered.sql),
    );
    const isSingle = failingIf(
      `${columnName(matches)} > 1`,
      'A scalar subquery gave more than one row',
      `${columnName(matches)} > 0`,
    );
    return select(node.outputs, `FROM ${counted.sql} WHERE ${isSingle}`);
  }

  #recursive(node: Node<'recursive'>): Relation {
    this.#recursions.add(node.id);
    const rounds = node.children.map((child) => {
      const columns = child.outputs.map((id, at): Selected => [node.columns[at], `part.${columnName(id)}`]);
      return select(columns, `FROM ${this.relation(child).sql} AS part`).sql.slice(1, -1);
    });
    const name = `_round${node.id}`;
    const all = `(WITH RECURSIVE ${name} AS (${rounds.join(' UNION ALL ')}) SELECT * FROM ${name})`;
    return select(
      node.outputs.map((id, at) => [id, `rounds.${columnName(node.columns[at])}`]),
      `FROM ${all} AS rounds`,
    );
  }
}
