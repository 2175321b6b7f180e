// The trace of a query: its plan, its graph, and events that obey the rules of ports.

import assert from 'node:assert/strict';
import { it } from 'node:test';

import { failsWith, onBothBuilds } from './support.js';

const GROUPED = `
  SELECT a.number % 1000 AS key, count() FROM numbers_mt(300000) AS a JOIN numbers(200000) AS b ON a.number = b.number
  GROUP BY key ORDER BY key LIMIT 5`;

/** Plays the events back, and checks each against the state that those before it left. */
function replay({ processors, edges, events }) {
  const ports = edges.map(() => ({ held: 0, pushed: 0, isEnded: false }));
  const nodes = processors.map(() => ({ status: 'NeedData', calls: 0 }));
  let actors = [];
  for (const event of events) {
    const [port, node] = [ports[event.edge], nodes[event.processor]];
    if (event.kind === 'prepare') {
      assert.notEqual(node.status, 'Finished');
      for (const actor of actors) assert.equal(actor, event.processor);
      [node.status, actors] = [event.status, []];
    } else if (event.kind === 'work') {
      assert.match(node.status, /Ready|Async|ExpandPipeline/);
      assert.ok(processors[event.processor].threads.includes(event.thread));
      node.calls++;
    } else {
      actors.push(edges[event.edge][['push', 'finish'].includes(event.kind) ? 'from' : 'to']);
      if (event.kind === 'push') {
        assert.deepEqual([port.held, port.isEnded], [0, false]);
        port.pushed += port.held = event.rows;
      } else if (event.kind === 'pull' || event.kind === 'close') {
        assert.equal(event.rows, port.held);
        port.held = 0;
      }
      port.isEnded ||= event.kind === 'close' || event.kind === 'finish';
    }
  }
  return { ports, nodes };
}

onBothBuilds('trace', (db) => {
  it('is there only for a last SELECT that asks for it', async () => {
    assert.equal((await db.query('SELECT 1')).trace, undefined);
    assert.equal((await db.query('SELECT 1; SET max_block_size = 65409', { trace: true })).trace, undefined);
  });

  it('accounts for every row and call, and leaves the result as it is', async () => {
    const result = await db.query(GROUPED, { trace: true });
    assert.deepEqual(result.rows(), (await db.query(GROUPED)).rows());
    const { trace } = result;
    const { ports, nodes } = replay(trace);
    assert.equal(trace.isTruncated, false);
    assert.deepEqual(
      ports.map((port) => port.pushed),
      trace.edges.map((edge) => edge.rows),
    );
    assert.deepEqual(
      nodes,
      trace.processors.map((processor) => ({ status: 'Finished', calls: processor.workCalls })),
    );
  });

  it('has the steps of EXPLAIN, and links processors to them', async () => {
    const { steps, processors } = (await db.query(GROUPED, { trace: true })).trace;
    const lines = (parent, indent) =>
      steps.flatMap((step, id) => (step.parent === parent ? [indent + step.name, ...lines(id, `${indent}  `)] : []));
    const explained = await db.query(`EXPLAIN description = 0 ${GROUPED}`);
    assert.deepEqual(lines(undefined, ''), explained.columns().explain);
    assert.equal(steps[processors.find((processor) => processor.name === 'Limit').step].name, 'Limit');
  });

  it('shows a LIMIT closing its input', async () => {
    const { trace } = await db.query('SELECT * FROM system.numbers WHERE number % 2 LIMIT 1', { trace: true });
    const closers = trace.events.filter((event) => event.kind === 'close').map((event) => trace.edges[event.edge].to);
    assert.equal(trace.processors[closers[0]].name, 'Limit');
  });

  it('keeps to its bound, with complete totals', async () => {
    const { trace } = await db.query('SELECT sum(number) FROM numbers(1000000)', { trace: { maxEvents: 10 } });
    assert.deepEqual([trace.events.length, trace.isTruncated], [10, true]);
    assert.equal(trace.processors.find(({ name }) => name === 'NumbersRange').outputRows, 1e6);
    for (const maxEvents of [0, 1.5, 1e7, '5']) {
      await failsWith(db.query('SELECT 1', { trace: { maxEvents } }), 'BAD_ARGUMENTS', /maxEvents/);
    }
  });

  it("is on a stream's last block, even if there are no rows", async () => {
    const blocks = [];
    for await (const block of db.stream('SELECT * FROM numbers(9) WHERE number > 9', { trace: true }))
      blocks.push(block);
    assert.deepEqual(
      blocks.map((block) => [block.rowCount, block.trace.steps.at(-1).columns]),
      [[0, [{ name: 'number', type: 'UInt64' }]]],
    );
  });
});
