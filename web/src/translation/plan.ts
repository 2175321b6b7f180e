// What `EXPLAIN json = 1` gives. crate/planner/src/export writes it.

/** A literal of SQL, or a list of such. A date or a time is its count of days or ticks. */
export type Constant = string | null | Constant[];

export type Expression = { type: string } & (
  | { column: number }
  | { constant: Constant }
  | { subquery: number }
  | { parameters: number[]; body: Expression }
  /** `bound` is the function's own result, whose bytes may have been given another type. */
  | { call: string; args: Expression[]; bound: string }
);

export interface Order {
  descending: boolean;
  nullsFirst: boolean;
}

export type OrderKey = Order & { id: number };

/** The keys of `orders` are the last arguments. */
export interface AggregateCall<Argument> {
  id: number;
  name: string;
  args: Argument[];
  parameters: Expression[];
  orders: Order[];
}

export interface WindowCall extends AggregateCall<number> {
  isAggregate: boolean;
  units: string;
  /** A number is negative for PRECEDING. */
  bounds: (number | 'unbounded' | 'computed')[];
  hasExclusion: boolean;
}

interface Steps {
  nothing: object;
  read: {
    name: string;
    ids: number[];
    conditions: Expression[];
    stored?: boolean;
    rows?: Constant[][];
    numbers?: [first: string, step: string, count: string];
    shared?: [subplan: number, columns: number[]];
  };
  expression: { values: Expression[] };
  filter: { conditions: Expression[] };
  aggregating: {
    keys: [number, Expression][];
    calls: AggregateCall<Expression>[];
    setNumber?: number;
    /** The positions of each set's keys. */
    sets?: number[][];
    /** Whether a set of no keys gives a row for no rows. */
    totalsNothing?: boolean;
  };
  distinct: { keys: number[] };
  sorting: { order: OrderKey[] };
  window: { keys: number[]; order: OrderKey[]; calls: WindowCall[] };
  limit: { rows: string; offset: string; hasTies: boolean; keys?: number[] };
  arrayJoin: { arrays: [element: number, array: number][]; isLeft: boolean };
  join: { conditions: Expression[]; matches: string; keepsLeft: boolean; keepsRight: boolean };
  union: { inputs: Expression[][] };
  /** Both count the copies of a row. */
  intersect: object;
  except: object;
  recursive: { id: number; columns: number[] };
  other: { name: string };
}

export type Node<Step extends keyof Steps = keyof Steps> = Step extends unknown
  ? Steps[Step] & { step: Step; outputs: number[]; children: Node[] }
  : never;

export interface Plan {
  /** By their ids. */
  columns: { name: string; type: string }[];
  subplans: [id: number, Node][];
  root: Node;
}

export type TableName = [database: string, name: string];

export type Exported =
  | { kind: 'select'; plan: Plan }
  | { kind: 'insert'; table: TableName; columns: string[]; plan?: Plan }
  | { kind: 'create'; table: TableName; mode: string; storage: string; plan?: Plan }
  /** The plan selects the condition, and then the new values. */
  | { kind: 'update' | 'delete'; table: TableName; columns?: string[]; plan: Plan }
  | { kind: 'addColumn'; table: TableName }
  /** It means the same in both dialects. */
  | { kind: 'same'; sql: string }
  | { kind: 'other' };
