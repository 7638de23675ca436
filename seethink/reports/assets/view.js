// From an address to a view. A filter that cannot be followed is left out, with a notice. A link whose run or item
// set is not in the report shows no items, since any others could be taken for the ones that were meant.

const LISTED_VALUES = 12;
const FREE_FILTERS = ["set", "run", "vs", "id", "q", "page", "per"];
const PICK = "pick."; // followed by an item's id: the run that is shown on that item

function splitAddress(hash) {
  const [anchor, ...query] = hash.slice(1).split("&");
  const asked = [...new URLSearchParams(query.join("&"))].filter(([, value]) => value.trim());
  return { anchor, asked: new URLSearchParams(asked) };
}

async function setWithItem(id) {
  for (const set of id ? sets : []) {
    await openSet(set);
    if (set.places.has(id)) return set;
  }
  return sets[0];
}

async function readRuns(asked, notices) {
  const lack = (reason) => void notices.push(`${reason}, so this link shows no items.`);
  const findSet = (key) => sets.find((set) => set.key === key) ?? lack(`This report has no item set “${key}”`);
  const known = (name) => findRun(name) ?? lack(`This report has no run “${name}”`);
  const named = [...new Set(asked.getAll("run").map(known))].filter(Boolean);
  let versus = asked.has("vs") ? known(asked.get("vs")) : undefined;
  const set = named[0]?.set ?? ((asked.has("set") && findSet(asked.get("set"))) || versus?.set || (await setWithItem(asked.get("id"))));
  let runs = named.filter((run) => run.set === set || lack(`“${run.label}” is a run on other items`));
  if (versus && !notices.length) {
    const first = runs[0] ?? set.runs.find((run) => run !== versus) ?? versus;
    if (canCompare(first, versus)) runs = [first];
    else lack(`“${versus.label}” cannot be compared with ${first === versus ? "itself" : `“${first.label}”`}`);
  }
  const picks = new Map();
  for (const [name, given] of [...asked].filter(([name]) => name.startsWith(PICK))) {
    if (findRun(given)?.set === set) picks.set(name.slice(PICK.length), findRun(given));
    else lack(`These items have no run “${given}”`);
  }
  const isBroken = notices.length > 0;
  if (isBroken) versus = undefined;
  await Promise.all([set, versus?.set ?? set].map(openSet));
  return { set, runs, versus, picks, isBroken };
}

function readValue({ title, options }, given, notices) {
  if (options.some(([value]) => value === given)) return given;
  const near = options.filter((option) => option.some((text) => text.toLowerCase() === given.trim().toLowerCase()));
  if (near.length === 1) {
    notices.push(`The filter “${title}” has no value “${given}”, so “${near[0][0]}” is taken.`);
    return near[0][0];
  }
  const values = options.slice(0, LISTED_VALUES).map(([value]) => value);
  const valid = values.length ? ` Its values: ${values.join(", ")}${options.length > LISTED_VALUES ? ", …" : "."}` : "";
  notices.push(`The filter “${title}” has no value “${given}” here, so it is ignored.${valid}`);
}

/** `filters` is the address without whatever has no effect. */
async function readView(hash) {
  const { anchor, asked } = splitAddress(hash);
  const notices = [];
  const view = { anchor, notices, ...(await readRuns(asked, notices)) };
  const { set, runs, versus } = view;
  const filters = (view.filters = new URLSearchParams(runs.map((run) => ["run", run.key])));
  if (!runs.length && [...asked].length) filters.set("set", set.key);
  if (versus) filters.set("vs", versus.key);
  const firstFilterNotice = notices.length;
  const choices = choicesOf(view);
  for (const [name, given] of asked) {
    const choice = choices.find((choice) => choice.name === name);
    if (choice) {
      const value = readValue(choice, given, notices);
      if (value !== undefined) filters.set(name, value);
    } else if (!FREE_FILTERS.includes(name) && !name.startsWith(PICK)) {
      notices.push(`These items have no filter “${name}”, so it is ignored.`);
    }
  }
  for (const [id, run] of view.picks) filters.set(PICK + id, run.key);
  for (const name of ["id", "q"]) if (asked.has(name)) filters.set(name, asked.get(name));
  if (asked.has("id") && !set.places.has(asked.get("id"))) {
    notices.push(`No item has the id “${asked.get("id")}”, so this shows those whose ids contain it.`);
  }
  const sizes = { title: "per page", options: PAGE_SIZES.map((size) => [`${size}`]) };
  view.pageSize = Number(asked.has("per") && readValue(sizes, asked.get("per"), notices)) || PAGE_SIZES[0];
  if (view.pageSize !== PAGE_SIZES[0]) filters.set("per", view.pageSize);

  if (view.isBroken) notices.splice(firstFilterNotice);
  view.found = view.isBroken ? [] : await matches(view);
  view.pages = Math.max(1, Math.ceil(view.found.length / view.pageSize));
  const page = asked.get("page") ?? "1";
  view.page = Math.max(1, Math.min(view.pages, parseInt(page) || 1));
  if (view.page !== Number(page) && !view.isBroken) notices.push(`There is no page “${page}”, so this is page ${count(view.page)}.`);
  if (view.page > 1) filters.set("page", view.page);
  return view;
}
