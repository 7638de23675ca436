// The page's data. An item set's index and its blocks of items are unpacked when they are first needed.

const data = JSON.parse(byId("data").textContent);
const sets = data.sets;
const allRuns = sets.flatMap((set) => set.runs.map((run, at) => Object.assign(run, { set, at })));
const runsByKey = new Map(allRuns.map((run, position) => [run.key, Object.assign(run, { position })]));
const runsByAlias = new Map(allRuns.flatMap((run) => run.aliases.map((alias) => [alias, run])));
const findRun = (name) => runsByKey.get(name) ?? runsByAlias.get(name);
const runTitle = (run) => `${run.at + 1}. ${run.label}`;

const unpacked = new Map();
function unpack(base64) {
  if (!unpacked.has(base64)) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    unpacked.set(base64, new Response(stream).json());
  }
  return unpacked.get(base64);
}

/** Adds the index to the item set and its runs. From then on an item is known by its place in `set.ids`. */
async function openSet(set) {
  const { runs, ...index } = await unpack(set.index);
  if (set.places) return;
  Object.assign(set, index, { places: new Map(index.ids.map((id, place) => [id, place])) });
  runs.forEach((results, at) => Object.assign(set.runs[at], results));
}

const statusOf = (run, place) => data.statuses[run.statuses[place]];
const verdictOf = (run, place) => data.verdicts[run.verdicts[place]];
const shareOf = (run, place) => ({ correct: 1, partial: run.partial[place], wrong: 0 })[verdictOf(run, place)];
const groupOf = (run, place, group) => group.values[(group.ofRuns[run.at] ?? group.ofItems)[place]];
const hasTag = (run, place, found) => (found.ofItems ?? found.ofRuns[run.at])?.[place] === "1";

/** How many runs earn the item's full points, or null where it has none. */
function solvers(set, place) {
  const verdicts = set.runs.map((run) => verdictOf(run, place));
  return verdicts[0] === "unscored" ? null : verdicts.filter((verdict) => verdict === "correct").length;
}

/** An item as one run was asked it, and what the run made of it. */
async function outcomeOf(run, id) {
  const place = run.set.places.get(id);
  const block = await unpack(run.set.blocks[Math.floor(place / run.set.blockSize)]);
  const item = block.items[place % run.set.blockSize];
  const text = (lines) => lines && lines.map((line) => block.lines[line]).join("\n");
  const result = item.runs[run.at];
  return { run, place, item: { ...item, ...result.asked }, result, text };
}

/** The packed points of both runs on the items that they share, if there are any. */
const basisOf = (first, second) =>
  data.pairs.bases[`${first.set.key} ${second.set.key}`] ?? data.pairs.bases[`${second.set.key} ${first.set.key}`];

const canCompare = (first, second) => first !== second && Boolean(basisOf(first, second));
