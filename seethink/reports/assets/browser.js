// The item browser. The address is its only state: every control changes the address, and the view follows.

const TYPING_PAUSE_MS = 250;
let view = null;
let latestTurn = 0;

const setBusy = (isBusy) => byId("items").setAttribute("aria-busy", isBusy);

function showCounts({ set, found, page, pageSize }) {
  const range = `${count((page - 1) * pageSize + 1)}–${count(Math.min(found.length, page * pageSize))}`;
  const whole = found.length < set.ids.length ? ` that pass the filters, of ${count(set.ids.length)} in all` : "";
  byId("found").textContent = `${count(found.length)} of ${count(set.ids.length)} items`;
  byId("shown").textContent = found.length > pageSize ? `showing ${range}` : "";
  const printed = found.length > pageSize ? `items ${range} of the ${count(found.length)}${whole}` : byId("found").textContent;
  byId("printed").textContent = `Printed here: ${printed}.`;
}

async function render() {
  const turn = ++latestTurn;
  setBusy(true);
  const next = await readView(location.hash);
  const shown = next.found.slice((next.page - 1) * next.pageSize, next.page * next.pageSize);
  const cards = shown.length ? await Promise.all(shown.map((match) => card(next, match))) : await emptyNodes(next);
  const summary = await summaryNodes(next);
  if (turn !== latestTurn) return false;
  view = next;
  history.replaceState({ isSeen: true }, "", view.isBroken ? location.hash : location.hash && address(view.filters, view.anchor));
  byId("enlarged").close();
  for (const anchor of document.querySelectorAll("nav a")) anchor.href = address(view.isBroken ? {} : view.filters, anchor.dataset.anchor);
  const focused = document.activeElement?.id;
  showControls(view);
  showCounts(view);
  showPagers(view);
  fill(byId("notices"), view.notices.map((notice) => element("p", { className: "warning" }, notice)));
  fill(byId("summary"), summary);
  fill(byId("cards"), cards);
  fitFormulas(byId("cards"));
  revealMarks(byId("cards"));
  byId("picture-note").textContent = view.set.pictureNote;
  if (focused) byId(focused)?.focus({ preventScroll: true });
  setBusy(false);
  return true;
}

function visit(hash, replace = false) {
  if (hash !== location.hash) history[replace ? "replaceState" : "pushState"]({ isSeen: true }, "", hash);
  return render();
}

/** Changes some filters of the address. Picks belong to a page, and a page to the other filters. */
function go(changes, replace = false) {
  const asked = view.isBroken ? new URLSearchParams(view.filters) : splitAddress(location.hash).asked;
  const isPick = Object.keys(changes).every((name) => name.startsWith(PICK));
  for (const name of [...asked.keys()]) if (!isPick && (name === "page" || name.startsWith(PICK))) asked.delete(name);
  asked.set("set", view.set.key);
  for (const [name, value] of Object.entries(changes)) value ? asked.set(name, value) : asked.delete(name);
  return visit(address(asked), replace);
}

async function arrive(rendering) {
  const target = (await rendering) && byId(view.anchor);
  if (!target) return;
  target.scrollIntoView();
  target.focus({ preventScroll: true });
}

async function turnTo(page) {
  if (!(await go({ page: Math.max(1, Math.min(view.pages, page)) }))) return;
  if (byId("results").getBoundingClientRect().top < 0) byId("results").scrollIntoView();
}

function choose({ name, value }) {
  if (name === "set") return visit(address({ set: value }));
  if (value === SEVERAL) return;
  const endsComparison = name === "vs" ? !value : name === "run" && (!value || value === view.versus?.key);
  return go({ ...(endsComparison && { vs: "", pair: "" }), [name]: value });
}

/** What is typed into one field in one go is one step of the history. */
function type(input) {
  setBusy(true);
  latestTurn++;
  clearTimeout(input.isBeingTyped);
  input.isBeingTyped = setTimeout(() => {
    const continues = input.lastAddress === location.hash;
    input.isBeingTyped = null;
    go({ [input.name]: input.value }, continues).then((isShown) => isShown && (input.lastAddress = location.hash));
  }, TYPING_PAUSE_MS);
}

byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("filters").addEventListener("input", ({ target }) => (target.type === "search" ? type(target) : choose(target)));

for (const pager of document.querySelectorAll(".pager")) {
  // From the address, since a second press can come before the first one's page is shown.
  const step = (pages) => turnTo(Number(splitAddress(location.hash).asked.get("page") ?? 1) + pages);
  pager.querySelector(".previous").onclick = () => step(-1);
  pager.querySelector(".next").onclick = () => step(1);
  pager.querySelector("input").onchange = ({ target }) => turnTo(parseInt(target.value) || view.page);
}

document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href^='#']");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  arrive(visit(anchor.hash));
});

// Going back, the browser restores the scroll position itself.
window.addEventListener("hashchange", () => (history.state?.isSeen ? render() : arrive(render())));

window.addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
  window.addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
});

arrive(render());
