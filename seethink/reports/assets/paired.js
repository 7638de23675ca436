// The paired test of two runs, worked out when the pair is opened. It follows stats/paired.py step by step, with the
// same random draws, so that the page gives the figures of `seethink compare`. A test holds the two to each other.

const ROUNDING = 1e-9;
const Z = 1.959963984540054; // the normal quantile of a 95% interval
const VALUES_AT_ONCE = 2 ** 17;
const PCG_MULTIPLIER = 0x2360ed051fc65da44385df649fccf645n;

const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);

/** Where a function that is positive at `low` stops being so. */
function bisect(falling, low, high) {
  for (let step = 0; step < 60; step++) {
    const middle = (low + high) / 2;
    if (falling(middle) > 0) low = middle;
    else high = middle;
  }
  return low;
}

/** The probability of at most `hits` in `trials`, each with this chance. */
function binomialTail(hits, trials, chance) {
  let [logTerm, sum] = [trials * Math.log1p(-chance), 0];
  for (let hit = 0; hit <= hits; hit++) {
    sum += Math.exp(logTerm);
    logTerm += Math.log(((trials - hit) / (hit + 1)) * (chance / (1 - chance)));
  }
  return sum;
}

const exactMcNemar = (gained, lost) =>
  gained === lost ? 1 : Math.min(1, 2 * binomialTail(Math.min(gained, lost), gained + lost, 0.5));

/** Tango's lower limit or, where it and the exact test disagree about zero, the test's. */
function lowerLimit(gained, lost, items) {
  const { level } = data.pairs;
  const excess = (difference) => {
    const linear = (2 * items - gained + lost) * difference - gained - lost;
    const root = Math.sqrt(Math.max(0, linear ** 2 + 8 * items * lost * difference * (1 - difference)));
    const variance = Math.max(0, (root - linear) / 2 + items * difference * (1 - difference));
    return gained - lost - 1 - items * difference - Z * Math.sqrt(variance);
  };
  const limit = excess(-1 + ROUNDING) > 0 ? bisect(excess, -1 + ROUNDING, (gained - lost) / items) : -1;
  if (limit > 0 === (gained > lost && exactMcNemar(gained, lost) <= level)) return limit;
  const share = bisect((chance) => binomialTail(gained - 1, gained + lost, chance) - (1 - level / 2), 0, 1);
  return ((2 * share - 1) * (gained + lost)) / items;
}

function mcNemar(changes) {
  const [gained, lost] = [1, -1].map((change) => changes.filter((own) => own === change).length);
  const [from, to] = [lowerLimit(gained, lost, changes.length), -lowerLimit(lost, gained, changes.length)];
  return { from, to, pValue: exactMcNemar(gained, lost), test: "exact_mcnemar" };
}

/** A function that gives the next bytes of NumPy's PCG64 generator, as `Generator.bytes` would. */
function randomBytes() {
  let [state, spare] = [BigInt(data.pairs.generator.state), null];
  const increment = BigInt(data.pairs.generator.inc);
  const nextWord = () => {
    const waiting = spare;
    spare = null;
    if (waiting !== null) return waiting;
    state = BigInt.asUintN(128, state * PCG_MULTIPLIER + increment);
    const [mixed, turn] = [BigInt.asUintN(64, (state >> 64n) ^ state), state >> 122n];
    const output = BigInt.asUintN(64, (mixed >> turn) | (mixed << (64n - turn)));
    spare = Number(output >> 32n);
    return Number(BigInt.asUintN(32, output));
  };
  return (length) => new Uint8Array(new Uint32Array(Math.ceil(length / 4)).map(nextWord).buffer);
}

/** `changes` and `possible` are the sums of each cluster. */
function wildBootstrap(changes, possible) {
  const { draws, level } = data.pairs;
  const [clusters, allChanges, allPossible] = [changes.length, total(changes), total(possible)];
  const [lows, highs] = [-1, 1].map((limit) => new Float64Array(draws + 1).fill(limit));
  const [nextBytes, atOnce] = [randomBytes(), Math.max(1, Math.floor(VALUES_AT_ONCE / clusters))];
  for (let start = 0; start < draws; start += atOnce) {
    const size = Math.min(atOnce, draws - start);
    const bytes = nextBytes(Math.floor((size * clusters) / 8) + 1);
    for (let draw = start, bit = 0; draw < start + size; draw++) {
      let [changed, chosen] = [0, 0];
      for (let cluster = 0; cluster < clusters; cluster++, bit++) {
        const isChosen = (bytes[bit >> 3] >> (7 - (bit & 7))) & 1;
        changed += isChosen * changes[cluster];
        chosen += isChosen * possible[cluster];
      }
      if (chosen <= ROUNDING || allPossible - chosen <= ROUNDING) continue;
      const halves = [changed / chosen, (allChanges - changed) / (allPossible - chosen)];
      [lows[draw], highs[draw]] = [Math.min(...halves), Math.max(...halves)];
    }
  }
  const pValue = lows.filter((low, draw) => low <= ROUNDING && highs[draw] >= -ROUNDING).length / (draws + 1);
  const [estimate, rank, unseen] = [allChanges / allPossible, Math.floor(level * (draws + 1)), 1 - level ** (1 / clusters)];
  const margin = (gain) => (pValue <= level && gain > 0 ? unseen * gain : unseen);
  const from = Math.max(-1, Math.min(lows.sort()[rank], estimate - margin(estimate)));
  const to = Math.min(1, Math.max(highs.sort()[draws - rank], estimate + margin(-estimate)));
  const limits = pValue > level ? { from: Math.min(from, 0), to: Math.max(to, 0) } : { from, to };
  return { ...limits, pValue, test: "clustered_bootstrap" };
}

function testPair({ possible, clusterings, runs, maximum, splitsGroups }, first, second) {
  const [[before, firstClusters], [after, secondClusters]] = [runs[first.key], runs[second.key]];
  const changes = after.map((earned, row) => earned - before[row]);
  const sums = new Map();
  changes.forEach((change, row) => {
    const cluster = clusterings[firstClusters][row] || clusterings[secondClusters][row] || -1 - row;
    const [changed, points] = sums.get(cluster) ?? [0, 0];
    sums.set(cluster, [changed + change, points + possible[row]]);
  });
  const isBinary =
    sums.size === possible.length && possible.every((points) => points === 1) && [...before, ...after].every((earned) => earned === 0 || earned === 1);
  const byCluster = (part) => Float64Array.from(sums.values(), (sum) => sum[part]);
  const { from, to, pValue, test } = isBinary ? mcNemar(changes) : wildBootstrap(byCluster(0), byCluster(1));
  const scaled = (share) => Number((maximum * share).toFixed(6));
  const difference = scaled(total(changes) / total(possible));
  return { difference, from: scaled(from), to: scaled(to), pValue, test: data.pairs.testNames[test], splitsGroups };
}

const testedPairs = new Map();

/** Second minus first, in points of the score, or null for runs that share no scored item. */
async function pairedDifference(first, second) {
  const [basis, key] = [await unpack(basisOf(first, second)), `${first.position} ${second.position}`];
  if (!testedPairs.has(key)) testedPairs.set(key, basis && testPair(basis, first, second));
  return testedPairs.get(key);
}
