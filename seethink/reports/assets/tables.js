// What the script adds to the tables. Without it every row shows.

for (const table of document.querySelectorAll("table:has(tr.more)")) {
  const label = `Show all ${table.querySelectorAll("tbody th[scope=row]").length} rows`;
  const button = element("button", { type: "button", className: "unfold" });
  button.onclick = () => (button.textContent = table.classList.toggle("folded") ? label : "Show fewer");
  button.onclick();
  table.parentElement.after(button);
}

const overflowWatcher = new ResizeObserver((changes) => {
  const areas = changes.map(({ target }) => target.closest(".scroll"));
  const overflowing = areas.map((area) => area.scrollWidth > area.clientWidth + 1);
  areas.forEach((area, at) => area.toggleAttribute("data-overflows", overflowing[at]));
});
for (const part of document.querySelectorAll(".scroll, .scroll table")) overflowWatcher.observe(part);

// The cells of a large correlation matrix get their links on demand, since they would take more room than the rest.
for (const matrix of document.querySelectorAll(".matrix.dense")) {
  const rows = [...matrix.tBodies[0].rows];
  const cellRuns = (cell) => cell && [cell.parentElement, rows[cell.cellIndex - 1]].map((row) => runsByKey.get(row.dataset.run));
  matrix.addEventListener("mouseover", ({ target }) => {
    const runs = cellRuns(target.closest("td[style]"));
    if (runs) target.title = `${runs.map(runTitle).join("\n")}\nr = ${Number(target.style.getPropertyValue("--r")).toFixed(2)}`;
  });
  matrix.addEventListener("click", ({ target }) => {
    const [first, second] = cellRuns(target.closest("td")) ?? [];
    if (first) arrive(visit(address({ run: first.key, ...(first !== second && { vs: second.key }) })));
  });
}
