// Words for what processors are, and for what they do in a frame.

import type { ProcessorStatus, Trace } from 'headrace';

import { counted, duration } from '../format.js';
import type { Moment, PortEvent } from './replay.js';
import { subqueryOf } from './steps.js';

const PURPOSES: Record<string, string | undefined> = {
  AggregatingTransform: 'Aggregates the rows of one stream into a table of groups.',
  ArrayJoinTransform: 'Makes a row of each element of an array.',
  Concat: 'Passes on all of its first input, then all of the second, and so on.',
  ConvertingAggregatedToChunks: 'Merges the groups that the streams found, and gives them out as rows.',
  Copy: 'Gives each chunk to all of its outputs.',
  CreatingSets: 'Adds the processors of each subquery in turn, and then those of the main query.',
  DelayedPorts: 'Holds some streams back until the others have ended.',
  DistinctTransform: 'Drops the rows that it has seen before.',
  ExpressionTransform: 'Computes new columns, a chunk at a time.',
  FillingRightJoinSide: 'Builds the table in which a join looks rows up.',
  FillingTransform: 'Adds the rows that WITH FILL asks for.',
  FilterTransform: 'Keeps the rows that meet a condition.',
  JoiningTransform: 'Looks each row up in the table of the other side.',
  Limit: 'Counts rows, and closes its inputs once it has enough.',
  LimitByTransform: 'Keeps the first rows of each key.',
  Memory: 'Reads blocks of a table.',
  MergeSortingSource: 'Merges one range of keys after another from the sorted runs.',
  MergeTreeInOrder: 'Reads a table in the order of its key.',
  MergeTreeInReverseOrder: 'Reads a table against the order of its key.',
  MergeTreeSelect: 'Reads blocks of a table, and skips the granules that the filter rules out.',
  MergingSortedTransform: 'Makes one sorted stream of the sorted runs.',
  NullSource: 'Stands where there is nothing to read.',
  NumbersRange: 'Generates blocks of numbers.',
  ParsingTransform: 'Decodes pieces of a file into rows.',
  PartialSortingTransform: 'Sorts within one stream. Under a LIMIT it keeps only the best rows.',
  PullingOutput: 'Hands the result to the caller. All demand starts here.',
  Recursive: 'Adds the processors of another round for as long as rows are wanted.',
  RecursiveRound: 'Passes on the rows of a round, and keeps them for the next.',
  Resize: 'Moves chunks from any input to any free output.',
  SubquerySink: 'Keeps the rows of a subquery for the stages after it.',
  SubquerySource: 'Reads the kept rows of a subquery.',
  WindowTransform: 'Computes window functions over sorted rows.',
};

export const purposeOf = (processor: string): string | undefined => PURPOSES[processor];

const MEANINGS: Record<ProcessorStatus, string> = {
  NeedData: 'it sleeps until an input changes',
  PortFull: 'it sleeps until an output can take a chunk',
  Ready: 'it has work for a thread',
  Async: 'it has work that may have to wait',
  ExpandPipeline: 'it may add processors to the graph',
  Finished: 'it is never called again',
};

const list = new Intl.ListFormat('en');

function deed({ processors, edges }: Trace, kind: PortEvent['kind'], changes: PortEvent[]): string {
  const rows = changes.reduce((sum, change) => sum + change.rows, 0);
  const [{ from, to }, isOne] = [edges[changes[0].edge], changes.length === 1];
  const [inputs, outputs] = ['input', 'output'].map((noun) => (isOne ? `its ${noun}` : counted(changes.length, noun)));
  switch (kind) {
    case 'need':
      return `asks ${isOne ? processors[from].name : inputs} for a chunk`;
    case 'unneed':
      return 'stops asking';
    case 'push':
      return `pushes ${counted(rows, 'row')} to ${isOne ? processors[to].name : outputs}`;
    case 'pull':
      return `pulls ${counted(rows, 'row')}`;
    case 'finish':
      return `finishes ${outputs}`;
    case 'close':
      return `closes ${inputs}${rows > 0 ? `, dropping ${counted(rows, 'row')}` : ''}`;
  }
}

/** Why it has finished, if that is because nothing reads it any more. */
function earlyEnd({ processors, edges }: Trace, { frame, state }: Moment): string | undefined {
  const { processor } = frame.call;
  const outputs = edges.flatMap(({ from, to }, edge) =>
    from === processor ? [{ to, end: state.ports[edge].end }] : [],
  );
  if (outputs.length === 0 || outputs.some(({ end }) => end !== 'close')) return undefined;
  const closed =
    outputs.length > 1 ? 'all its outputs are closed' : `${processors[outputs[0].to].name} has closed its output`;
  const isReader = processors[processor].name !== 'NullSource' && !edges.some(({ to }) => to === processor);
  return `stops${isReader ? ' reading' : ''} because ${closed}`;
}

function additions(trace: Trace, { index, addedAt, frame }: Moment): string {
  const added = trace.processors.filter(({ name }, id) => addedAt[id] === index && name !== 'NullSource');
  const { name } = trace.processors[frame.call.processor];
  if (added.length === 0) return name === 'CreatingSets' || name === 'Recursive' ? ' No stage is left to add.' : '';
  const stage = subqueryOf(trace, added[0].step) ?? 'the main query';
  return ` It adds ${counted(added.length, 'processor')}${name === 'CreatingSets' ? ` to run ${stage}` : ''}.`;
}

/** The rest of a sentence that starts with the processor's name. */
export function narrate(trace: Trace, moment: Moment): string {
  const { call, changes } = moment.frame;
  if (call.kind === 'work')
    return `works for ${duration(call.durationMs)} on thread ${call.thread}, without touching a port.`;
  const kinds = [...new Set(changes.map((change) => change.kind))];
  const deeds = kinds.map((kind) =>
    deed(
      trace,
      kind,
      changes.filter((change) => change.kind === kind),
    ),
  );
  const reason = call.status === 'Finished' ? earlyEnd(trace, moment) : undefined;
  const done = list.format(reason ? [reason, ...deeds] : deeds) || 'looks at its ports';
  const added = call.status === 'ExpandPipeline' ? additions(trace, moment) : '';
  return `${done}. It answers ${call.status}: ${MEANINGS[call.status]}.${added}`;
}
