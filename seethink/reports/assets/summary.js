// What stands above the items: the chosen runs with their warnings, and the comparison of two.

const signed = (number) => tenths(number).replace(/^-/, "−").replace(/^\d/, "+$&").replace(/^.0\.0$/, "0.0");

function runLine(run, side) {
  const order = side !== undefined && [tag(`side-${side}`, SIDE_NAMES[side]), " "];
  const upper = run.upperScore !== null && [" ", link({ run: run.key, flag: "undecided" }, `up to ${tenths(run.upperScore)}`)];
  const score = run.score !== null && [" ", link({ run: run.key }, element("b", {}, tenths(run.score))), upper];
  const warnings = run.warnings.map((sentence) => element("p", { className: "warning" }, sentence));
  return box("chosen-run", element("p", {}, order, runTitle(run), score), warnings);
}

async function comparison(view) {
  const { set, runs: [first], versus: second, filters } = view;
  const paired = await pairedDifference(first, second);
  if (!paired) return null;
  const both = { run: first.key, vs: second.key };
  const shared = set.ids.filter((id) => second.set.places.has(id)).length;
  const kept = Object.fromEntries([...filters].filter(([name]) => !["pair", "page"].includes(name) && !name.startsWith(PICK)));
  const places = (await matches(view, new URLSearchParams(kept))).map(({ id }) => set.places.get(id));
  const items = (pair) => {
    const anchor = link({ ...kept, pair }, count(places.filter((place) => hasPairing(first, second, place, pair)).length));
    return Object.assign(anchor, { className: filters.get("pair") === pair ? "current" : "", title: PAIRINGS[pair][0] });
  };
  const unscored = places.filter((place) => verdictOf(first, place) === "unscored").length;
  const header = (scope, text) => element("th", { scope }, text);
  const row = (title, ...pairings) => element("tr", {}, header("row", title), pairings.map((pair) => element("td", {}, items(pair))));
  const wrong = hasPartialCredit(first, second) ? "not right" : "wrong";
  const counts = element(
    "table",
    { className: "counts" },
    element("thead", {}, element("tr", {}, ["", "second right", `second ${wrong}`].map((text) => header("col", text)))),
    element("tbody", {}, row("first right", "both", "first"), row(`first ${wrong}`, "second", "neither")),
  );
  const pValue = paired.pValue < 0.0001 ? paired.pValue.toExponential(2) : Number(paired.pValue.toPrecision(3));
  const figures = box(
    "difference",
    element("p", {}, "Second minus first: ", element("b", {}, `${signed(paired.difference)} points`)),
    note(
      `95% interval ${signed(paired.from)} to ${signed(paired.to)}; p = ${pValue}, ${paired.test}, on `,
      link(both, counted(shared, first.set === second.set ? "item" : "shared item")),
      paired.pValue <= data.pairs.level ? "." : ". These items cannot tell the two apart.",
      paired.splitsGroups && " They hold only a part of some groups of questions, so both scores are plain means of the rows here.",
    ),
    places.length < shared && note("The counts are of the ", link(kept, counted(places.length, "item")), " that the filters leave."),
    unscored > 0 && note("The counts leave out ", link({ ...kept, verdict: "unscored" }, counted(unscored, "item")), " without points."),
    hasPartialCredit(first, second) &&
      note("Right means full points. The second earns more on ", items("gained"), " items and less on ", items("lost"), "."),
    note(link({ ...(first.set === second.set && kept), run: second.key, vs: first.key }, "Swap the two")),
  );
  return box("comparison", figures, counts);
}

async function summaryNodes(view) {
  if (view.isBroken) return [];
  if (!view.versus) return view.runs.map((run) => runLine(run));
  return [[view.runs[0], view.versus].map(runLine), await comparison(view)];
}

/** Why nothing passes: how many items each filter keeps out. */
async function emptyNodes(view) {
  if (view.isBroken) return element("p", { className: "empty" }, "Choose a run above, or ", link({}, "show this report's items"), ".");
  const titles = new Map([...choicesOf(view).map(({ name, title }) => [name, title]), ["id", "item id"], ["q", "search"]]);
  const ways = [];
  for (const [name, title] of titles) {
    const others = new URLSearchParams([...view.filters].filter(([other]) => other !== name));
    const found = view.filters.has(name) ? await matches(view, others) : [];
    if (found.length) ways.push([` Without the filter “${title}”: `, link(others, counted(found.length, "item")), "."]);
  }
  return element("p", { className: "empty" }, "No item passes these filters.", ways);
}
