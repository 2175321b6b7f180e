// The figures that are derived from a run's measurements. A run is one suite at one thread count.

/** The added millisecond keeps the shortest queries from deciding the mean. */
export const ratio = (ms, otherMs) => (ms + 1) / (otherMs + 1);

/** A query that takes longer than this on one thread is expected to gain from more. */
export const LONG_MS = 20;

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
  const peer = hasPeer(run) && { peerMs: mean('peerMs'), ratio: ratio(ms, mean('peerMs')) };
  const native = run.native && { nativeMs: mean('nativeMs'), nativeRatio: ratio(ms, mean('nativeMs')) };
  return { ms, ...peer, ...native };
}

/** The throughput of one engine's threads, as a share of that of as many one-thread engines running side by side. */
export const throughputShare = (ms, sideBySideMs, threads) => sideBySideMs && sideBySideMs / threads / ms;

/** What a run on several threads gets out of them. A figure that was not measured is NaN or undefined. */
export function scaling(run) {
  const { threads, ours } = run;
  const long = goodQueries(run).filter(({ sideBySideMs }) => sideBySideMs);
  const short = goodQueries(run).filter(({ aloneMs }) => aloneMs <= LONG_MS);
  const serialShares = goodQueries(run)
    .filter(({ ms, aloneMs = ms, serialShare }) => aloneMs > LONG_MS && serialShare !== undefined)
    .map(({ serialShare }) => serialShare);
  return {
    longCount: long.length,
    longShare: geometricMean(long.map(({ ms, sideBySideMs }) => throughputShare(ms, sideBySideMs, threads))),
    loadShare: throughputShare(ours.loadMs, ours.sideBySideLoadMs, threads),
    shortCount: short.length,
    shortRatio: geometricMean(short.map(({ ms, aloneMs }) => ms / aloneMs)),
    medianSerialShare: median(serialShares),
    worstSerialShare: serialShares.length > 0 ? Math.max(...serialShares) : undefined,
  };
}

/** What is measured besides the queries. These ratios are plain quotients. */
export function overheads({ ours, peer, native }) {
  const row = (label, unit, key, divisor = 1) => {
    const figureOf = (engine) => engine?.[key] && engine[key] / divisor;
    const [value, peerValue, nativeValue] = [ours, peer, native].map(figureOf);
    const nativeRatio = nativeValue && value / nativeValue;
    return { label, unit, value, peerValue, ratio: peerValue && value / peerValue, nativeValue, nativeRatio };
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
