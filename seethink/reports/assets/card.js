// One item: its question, a button for every run, and what one run, two runs or a diagnosis's conditions made of it.

const LABELLED_RUNS = 10; // with more, a run's button shows only its number
const SHORT_REPLY = 300; // characters; with a longer one, a diagnosis's conditions get wider columns
const MARKS = { correct: "✓", partial: "◐", wrong: "✗", unscored: "–" };
const LONG_TEXTS = { response: "Reply", reasoning: "Reasoning", prompt: "Prompt" };
const DECIDERS = { judge: "the judge", person: "a person" };
const REMARKS = ["cut_off", "undecided", "holds_reference"]; // the flags that stand beside an item's status
const unfolded = new Map(); // by item and kind of text, as the reader left them

const sideBySide = (cells) => (cells.length > 1 ? box("pair", cells.map((cell, side) => box(`side side-${side}`, cell))) : cells);

const findingsOf = (run, place) =>
  run.set.tags.cause.flatMap((cause) => (hasTag(run, place, cause) ? [cause.title] : [])).join("; ");

function facts({ run, place, item, result }) {
  const reading = (answer, score) => `${answer || "no answer"}, ${points(score)} of ${points(result.total)}`;
  const likelihoods = Object.entries(result.probabilities ?? {}).map(([answer, share]) => `${answer} ${(100 * share).toFixed(1)}%`);
  const remarks = run.set.tags.flag.filter((flag) => REMARKS.includes(flag.key) && hasTag(run, place, flag));
  const status = [statusOf(run, place), ...remarks.map(({ title }) => title)].join("; ");
  const isCondition = run.set.isDiagnosis; // its column is narrow, and leaves out what goes without saying
  const rows = [
    ["status", !(isCondition && status === "ok") && status],
    ["pictures", run.perturb && !isCondition && `changed by perturb=${run.perturb}`],
    ["answer", result.answer || "none"],
    ["extractor", result.extractor?.replaceAll("_", " ")],
    ["true answer", !isCondition && (item.question.label ? pieceNodes(item.question.label, item) : "not public")],
    ["also right", !isCondition && item.also?.join("; ")],
    ["points", result.total && !(isCondition && result.total === 1 && Number.isInteger(result.score)) && `${points(result.score)} of ${points(result.total)}`],
    ["probabilities", likelihoods.join(", ")],
    ["decided by", DECIDERS[result.decided_by]],
    ...(result.readings ?? []).map(([title, answer, score]) => [title, reading(answer, score)]),
    ...(result.judge ?? []),
    ["finding", !isCondition && findingsOf(run, place)],
    ["error", result.error],
  ].filter(([, value]) => value);
  return element("dl", {}, rows.map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}

function longText(outcomes, kind, id, phrase) {
  const texts = outcomes.map(({ result, text }) => text(result[kind]));
  if (!texts.some(Boolean)) return null;
  const spans = kind === "response" ? outcomes.map(({ result }) => result.span) : [];
  const cells = markedTexts(texts, phrase, spans).map((nodes) => (nodes ? element("pre", { tabIndex: 0 }, nodes) : note("None was recorded.")));
  const isSame = texts.length > 1 && texts[0] === texts[1];
  const summary = element("summary", {}, LONG_TEXTS[kind], isSame && " (the same in both)");
  const key = `${kind} ${id}`;
  const holdsPhrase = kind === "reasoning" && cells.some((cell) => cell.querySelector(".hit"));
  const open = unfolded.get(key) ?? (kind === "response" || holdsPhrase);
  const details = element("details", { className: kind, open }, summary, sideBySide(cells));
  summary.onclick = () => unfolded.set(key, !details.open);
  return details;
}

function outcomeHeading({ run, place }, order) {
  const verdict = verdictOf(run, place);
  return element("h5", { title: run.name }, order, tag(verdict, `${MARKS[verdict]} ${verdict}`), runTitle(run));
}

function textNodes(outcomes, id, phrase) {
  const texts = Object.keys(LONG_TEXTS).map((kind) => longText(outcomes, kind, id, phrase));
  return [texts, !texts.at(-1) && note(texts.some(Boolean) ? "No prompt was recorded." : "No prompt or reply was recorded.")];
}

function outcomeNodes(outcomes, id, phrase) {
  const order = (side) => outcomes.length > 1 && tag(`side-${side}`, SIDE_NAMES[side]);
  return [sideBySide(outcomes.map((outcome, side) => [outcomeHeading(outcome, order(side)), facts(outcome)])), textNodes(outcomes, id, phrase)];
}

/** One condition of a diagnosis: what the model replied, and what it was given in place of the item's pictures. */
function conditionNodes(outcome, id, phrase) {
  const { run, item, result } = outcome;
  if (result.isAbsent) return [outcomeHeading(outcome), note("This item has no reference description.")];
  const positions = item.pictures.map((_, position) => position);
  const others = run.perturb === "mismatched" && positions.length > 0 && box("others", positions.map((position) => picture(item, position)));
  const descriptions = positions.map((position) => captionNodes([outcome], position, phrase)).flat(Infinity);
  const described = descriptions.length > 0 && element("div", { className: "described", tabIndex: 0 }, descriptions);
  const given = (others || described) && element("details", { open: true }, element("summary", {}, "Given"), others, described);
  const [[reply, ...folded], remark] = textNodes([outcome], `${run.key} ${id}`, phrase);
  return [outcomeHeading(outcome), facts(outcome), reply, given, folded, remark];
}

async function diagnosisCard(view, id, run) {
  const outcomes = await Promise.all(view.set.runs.map((run) => outcomeOf(run, id)));
  const [{ item, place }] = outcomes;
  const phrase = view.filters.get("q");
  const finding = findingsOf(run, place);
  const isMarked = item.question.options.length > 0 || run.set.sides.length > 0;
  const truth = !isMarked && note("True answer: ", pieceNodes(item.question.label, item), item.also?.map((other) => `; ${other}`));
  const question = questionNodes([{ ...outcomes[0], result: { answer: outcomes[0].result.answer } }], phrase); // without captions
  const asked = box("asked", question, truth, finding && element("p", { className: "finding" }, finding));
  const columns = outcomes.map((outcome) => box("outcome", conditionNodes(outcome, id, phrase)));
  const isLong = columns.some((column) => column.querySelector(".response")?.textContent.length > SHORT_REPLY);
  const conditions = box(isLong ? "conditions long" : "conditions", columns);
  return element("article", { className: "item" }, cardHeader(view, id, run, [run]), box("body compared", asked, conditions));
}

/** In a comparison, a button replaces the second run. */
function runButtons(view, id, shown) {
  const runs = view.runs.length > 1 ? view.runs : view.set.runs;
  const place = view.set.places.get(id);
  const buttons = runs.map((run) => {
    const verdict = verdictOf(run, place);
    const title = `${runTitle(run)}: ${verdict}, ${statusOf(run, place)}`;
    const onclick = () => go({ [PICK + id]: run.key });
    const label = `${MARKS[verdict]} ${runs.length > LABELLED_RUNS ? run.at + 1 : run.label}`;
    const button = element("button", { type: "button", id: `run-${run.position}-${place}`, className: verdict, title, onclick }, label);
    button.setAttribute("aria-pressed", shown.includes(run));
    return button;
  });
  return runs.length > 1 && box("every-run", buttons);
}

function cardHeader(view, id, run, shown) {
  const { set } = view;
  const place = set.places.get(id);
  const groups = set.groups.flatMap((group) => (groupOf(run, place, group) ? [`${group.title}: ${groupOf(run, place, group)[1]}`] : []));
  if (set.runs.length > 1 && solvers(set, place) !== null) groups.push(`solved by ${solvers(set, place)} of ${set.runs.length}`);
  const alone = link({ run: shown[0].key, ...(shown[1] && { vs: shown[1].key }), id }, id);
  const both = !view.versus && shown[0] !== run && link({ run: run.key, vs: shown[0].key, id }, `compare with run ${run.at + 1}`);
  return element("header", {}, element("h4", {}, alone), element("p", {}, groups.join(" · "), both && [" · ", both]));
}

async function card(view, { id, run }) {
  if (view.set.isDiagnosis) return diagnosisCard(view, id, run);
  const pick = view.picks.get(id);
  const shown = view.versus ? [run, pick && pick !== run ? pick : view.versus] : [pick ?? run];
  const outcomes = await Promise.all(shown.map((run) => outcomeOf(run, id)));
  const phrase = view.filters.get("q");
  const parts = [box("asked", questionNodes(outcomes, phrase)), box("outcome", outcomeNodes(outcomes, id, phrase))];
  const body = box(shown.length > 1 ? "body compared" : "body", parts);
  return element("article", { className: "item" }, cardHeader(view, id, run, shown), runButtons(view, id, shown), body);
}

/** A long reply scrolls in its box, which starts at the search's first hit or else at the answer. */
function revealMarks(cards) {
  const boxes = [...cards.querySelectorAll("details[open] pre")];
  const offsets = boxes.map((box) => (box.querySelector(".hit") ?? box.querySelector(".read"))?.offsetTop - box.clientHeight / 2);
  boxes.forEach((box, at) => (box.scrollTop = offsets[at] || 0));
}
