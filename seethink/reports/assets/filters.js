// The filters: what each offers, and which items pass.

const PAGE_SIZES = [10, 50, 250];
const PAIRINGS = {
  both: ["both right", (first, second) => first === 1 && second === 1],
  first: ["only the first right", (first, second) => first === 1 && second < 1],
  second: ["only the second right", (first, second) => first < 1 && second === 1],
  neither: ["neither right", (first, second) => first < 1 && second < 1],
  gained: ["the second earns more", (first, second) => second > first],
  lost: ["the second earns less", (first, second) => second < first],
};

function hasPairing(first, second, place, pairing) {
  const shares = [shareOf(first, place), shareOf(second, second.set.places.get(first.set.ids[place]))];
  return PAIRINGS[pairing][1](...shares);
}

const hasPartialCredit = (...runs) => runs.some((run) => Object.keys(run.partial).length);

/** The filters that take one of a list of values. Each option is a value and its words. */
function choicesOf({ set, runs, versus }) {
  const plain = (values) => values.map((value) => [String(value), String(value)]);
  const byTag = (name, title) => ({
    name,
    title,
    options: set.tags[name].map((found) => [found.key, found.title]),
    passes: (value, run, place) => set.tags[name].some((found) => found.key === value && hasTag(run, place, found)),
  });
  return [
    {
      name: "pair",
      title: "the two runs",
      options: versus ? Object.entries(PAIRINGS).map(([key, [title]]) => [key, title]) : [],
      passes: (value, run, place) => hasPairing(runs[0], versus, place, value),
    },
    {
      name: "verdict",
      title: "verdict",
      options: plain(data.verdicts),
      passes: (value, run, place) => verdictOf(run, place) === value,
    },
    {
      name: "status",
      title: "status",
      options: plain(data.statuses),
      passes: (value, run, place) => statusOf(run, place) === value,
    },
    byTag("cause", "finding"),
    byTag("flag", "detail"),
    ...set.groups.map((group) => ({
      name: `group.${group.name}`,
      title: group.title,
      options: group.values,
      passes: (value, run, place) => groupOf(run, place, group)?.[0] === value,
    })),
    {
      name: "solved",
      title: "solved by",
      options: Array.from({ length: set.runs.length + 1 }, (_, runs) => [`${runs}`, `${runs} of ${set.runs.length}`]),
      passes: (value, run, place) => solvers(set, place) === Number(value),
      isOfItem: true,
    },
  ];
}

/** An id names one item. Only where no item has it does it stand for the ids that contain it. */
function placesWithId(set, id) {
  if (set.places.has(id)) return [set.places.get(id)];
  const part = id.trim().toLowerCase();
  return set.ids.flatMap((candidate, place) => (candidate.toLowerCase().includes(part) ? [place] : []));
}

/** The items that pass, each with the first run that lets it. */
async function matches(view, filters = view.filters) {
  const { set, versus } = view;
  const runs = view.runs.length ? view.runs : set.runs;
  const active = choicesOf(view).filter(({ name }) => filters.has(name));
  const [ofItem, ofRun] = [true, undefined].map((isOfItem) => active.filter((choice) => choice.isOfItem === isOfItem));
  const pass = (choices, run, place) => choices.every(({ name, passes }) => passes(filters.get(name), run, place));
  const holds = await searcher(filters.get("q"), [set, versus?.set ?? set]);
  return placesWithId(set, filters.get("id") ?? "").flatMap((place) => {
    const id = set.ids[place];
    if ((versus && !versus.set.places.has(id)) || !pass(ofItem, runs[0], place)) return [];
    const run = runs.find((run) => pass(ofRun, run, place) && (holds(run, id) || (versus && holds(versus, id))));
    return run ? [{ id, run }] : [];
  });
}
