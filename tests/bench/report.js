// Prints the benchmark's tables.

/** The added millisecond keeps the shortest queries from deciding the mean. */
const ratio = (ms, otherMs) => (ms + 1) / (otherMs + 1);

const geometricMean = (numbers) =>
  Math.exp(numbers.reduce((sum, number) => sum + Math.log(number), 0) / numbers.length);

const cells = (...values) =>
  values.map((value) => (typeof value === 'number' ? value.toFixed(2) : (value ?? '')).padStart(12)).join('');

export function printHeader(name, { threads, loadMs, peerLoadMs }) {
  console.log(`\n${name} on ${threads} thread${threads === 1 ? '' : 's'}, in ms`);
  console.log(cells('', 'headrace', ...(peerLoadMs === undefined ? [] : ['duckdb-wasm', 'ratio'])));
  console.log(cells('load', loadMs, peerLoadMs, peerLoadMs && ratio(loadMs, peerLoadMs)));
}

export function printQuery({ number, ms, peerMs, problem }) {
  const times = cells(`Q${number}`, ms, peerMs, peerMs === undefined ? undefined : ratio(ms, peerMs));
  console.log(problem ? `${times}  FAILED: ${problem}` : times);
}

export function printSummary({ queries, peerLoadMs }) {
  const good = queries.filter((query) => !query.problem);
  const mean = (figure) => geometricMean(good.map(figure));
  const peerMeans = peerLoadMs === undefined ? [] : [mean((q) => q.peerMs + 1) - 1, mean((q) => ratio(q.ms, q.peerMs))];
  if (good.length > 0) console.log(cells('geomean', mean((q) => q.ms + 1) - 1, ...peerMeans));
  console.log(`${good.length} of ${queries.length} queries ${peerLoadMs === undefined ? 'ran, unchecked' : 'agree'}`);
}

export function printScaling([first, ...others]) {
  for (const run of others) {
    const speedUps = run.queries.flatMap(({ number, ms }, index) => {
      const before = first.queries[index].ms;
      return ms && before ? [`Q${number} ${(before / ms).toFixed(2)}`] : [];
    });
    console.log(`\nHeadrace's speed-up from ${first.threads} to ${run.threads} threads`);
    while (speedUps.length > 0) console.log(cells(...speedUps.splice(0, 8)));
  }
}
