// The figures that are derived from a run's measurements. A run is one suite at one thread count.

/** The added millisecond keeps the shortest queries from deciding the mean. */
export const ratio = (ms, otherMs) => (ms + 1) / (otherMs + 1);

const geometricMean = (numbers) =>
  Math.exp(numbers.reduce((sum, number) => sum + Math.log(number), 0) / numbers.length);

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

export const threadsLabel = (threads) => `${threads} thread${threads === 1 ? '' : 's'}`;

export const hasPeer = (run) => run.peer !== undefined;

export const goodQueries = (run) => run.queries.filter((query) => !query.problem);

/** The geometric means over the queries that succeeded. */
export function means(run) {
  const mean = (figure) => geometricMean(goodQueries(run).map((query) => query[figure] + 1)) - 1;
  const ms = mean('ms');
  return hasPeer(run) ? { ms, peerMs: mean('peerMs'), ratio: ratio(ms, mean('peerMs')) } : { ms };
}

/** What is measured besides the queries. These ratios are plain quotients. */
export function overheads({ ours, peer }) {
  const row = (label, unit, key, divisor = 1) => {
    const [value, peerValue] = [ours[key], peer?.[key]].map((figure) => figure && figure / divisor);
    return { label, unit, value, peerValue, ratio: peerValue && value / peerValue };
  };
  return [
    row('Page load to first answer', 'ms', 'firstAnswerMs'),
    row('SELECT 1', 'ms', 'selectOneMs'),
    row('Loading the tables', 'ms', 'loadMs'),
    row('Memory of the tables', 'MB', 'tableBytes', 1e6),
    row('Wasm heap after loading', 'MB', 'heapBytes', 1e6),
  ].filter(({ value }) => value !== undefined);
}

/** Each query's time in one run over its time in another, where it succeeded in both. */
function quotients(run, other) {
  return goodQueries(run).flatMap(({ number, ms }) => {
    const match = goodQueries(other).find((query) => query.number === number);
    return match ? [{ number, factor: ms / match.ms }] : [];
  });
}

const meanFactor = (queries) => geometricMean(queries.map(({ factor }) => factor));

/** Headrace's gain from the first run's threads to the second's: by query, over all, and over the chosen numbers. */
export function speedUp(fewer, more, chosen = []) {
  const queries = quotients(fewer, more);
  const ofChosen = queries.filter(({ number }) => chosen.includes(number));
  const isComplete = chosen.length > 0 && ofChosen.length === chosen.length;
  return { queries, all: meanFactor(queries), chosen: isComplete ? meanFactor(ofChosen) : undefined };
}

/** By what factors a suite's results at a larger scale exceed those at a smaller, for each thread count of both. */
export function growth(small, large) {
  return large.runs.flatMap((run) => {
    const before = small.runs.find(({ threads }) => threads === run.threads);
    if (!before) return [];
    const factor = (key) => run.ours[key] / before.ours[key];
    const queries = quotients(run, before);
    return {
      threads: run.threads,
      queryCount: queries.length,
      rows: factor('tableRows'),
      time: meanFactor(queries),
      tables: factor('tableBytes'),
      heap: factor('heapBytes'),
    };
  });
}
