// The expressions of a plan as ClickHouse's SQL.

import type { Type } from '../clickhouse/types.js';
import { call, isPredicate } from './calls.js';
import { retyped } from './conversions.js';
import { comparable, membership, membershipInRows } from './operators.js';
import type { Expression, Node, Plan } from './plan.js';
import { asKey, baseOf, cast, defaultOf, familyOf, literal, refusal, typeIn, type Value } from './values.js';

/** What a plan is translated for. */
export interface Target {
  /** The zone of the times that name none. */
  zone: string;
  hasWideDates: boolean;
}

/** A guard repeats its operand, so nested ones multiply. */
const MOST_CHARACTERS = 1 << 22;

export const columnName = (id: number) => `_c${id}`;

export class Expressions {
  constructor(
    private readonly plan: Plan,
    readonly target: Target,
    /** A subplan's rows, in brackets. */
    private readonly rowsOf: (node: Node) => string,
    private readonly nameOf: (id: number) => string = columnName,
  ) {}

  type(text: string): Type {
    return typeIn(this.target.zone, text);
  }

  column(id: number): Value {
    return { sql: this.nameOf(id), type: this.type(this.plan.columns[id].type) };
  }

  subplan(id: number): Node | undefined {
    return this.plan.subplans.find(([own]) => own === id)?.[1];
  }

  value(expression: Expression): Value {
    const type = this.type(expression.type);
    if ('constant' in expression) {
      return { sql: literal(expression.constant, type, this.target.hasWideDates), type, constant: expression.constant };
    }
    if ('body' in expression) {
      return { sql: `(${expression.parameters.map(columnName).join(', ')}) -> ${this.exact(expression.body)}`, type };
    }
    if ('column' in expression) {
      const { column } = expression;
      return { sql: column in this.plan.columns ? retyped(this.column(column), type) : columnName(column), type };
    }
    if ('subquery' in expression) return { sql: this.#scalar(expression.subquery, type), type };
    const bound = this.type(expression.bound);
    const sql = this.#call(expression.call, expression.args, bound);
    if (sql.length > MOST_CHARACTERS) throw refusal('An expression this large');
    const isFlag = baseOf(type).kind === 'bool' && baseOf(bound).text === 'UInt8';
    return { sql: isFlag ? sql : retyped({ sql, type: bound }, type), type };
  }

  /** In exactly its type. A test is otherwise left as the server types it. */
  exact(expression: Expression): string {
    return this.exactValue(expression).sql;
  }

  exactValue(expression: Expression): Value {
    const value = this.value(expression);
    const isLoose = 'call' in expression && /^(Bool|UInt8)$/.test(baseOf(value.type).text);
    return isLoose ? { ...value, sql: cast(value.sql, value.type) } : value;
  }

  all(conditions: Expression[]): string {
    return conditions.map((condition) => this.value(condition).sql).join(' AND ');
  }

  /** An equality stays plain, so that the server can hash it.  */
  joinCondition(condition: Expression): string {
    if (!('call' in condition) || !['equals', 'isNotDistinctFrom'].includes(condition.call))
      return this.value(condition).sql;
    const values = condition.args.map((arg) => this.value(arg));
    const isFloat = values.some(({ type }) => familyOf(type) === 'float');
    const [left, right] = comparable(values[0], values[1]).map((sql) =>
      isFloat ? asKey({ sql: `toFloat64(${sql})`, type: this.type('Nullable(Float64)') }) : sql,
    );
    return `${condition.call}(${left}, ${right})`;
  }

  #scalar(id: number, type: Type): string {
    const node = this.subplan(id)!;
    const own = this.type(this.plan.columns[node.outputs[0]].type);
    const sql = `(SELECT ${columnName(node.outputs[0])} FROM ${this.rowsOf(node)})`;
    const isPadded = own.kind !== 'nullable' && own.kind !== 'tuple' && own.kind !== 'array';
    return retyped({ sql: isPadded ? `ifNull(${sql}, ${defaultOf(own)})` : sql, type: own }, type);
  }

  #call(name: string, args: Expression[], result: Type): string {
    if (name !== 'in' && name !== 'notIn') {
      const values = args.map((arg) => (isPredicate(name) ? this.value(arg) : this.exactValue(arg)));
      return call(name, values, result);
    }
    const [value, set] = [this.value(args[0]), args[1]];
    let found: string;
    if ('subquery' in set) {
      const node = this.subplan(set.subquery)!;
      const member = { sql: columnName(node.outputs[0]), type: this.type(this.plan.columns[node.outputs[0]].type) };
      found = membershipInRows(value, member, this.rowsOf(node));
    } else {
      const list = { sql: '', type: this.type(set.type), constant: 'constant' in set ? set.constant : undefined };
      found = membership([value, list], ({ constant, type }) => literal(constant!, type, this.target.hasWideDates));
    }
    return name === 'in' ? found : `not(${found})`;
  }
}
