// Opens the report's cells, and lets the arrow keys move among them. It follows viewer.js.
"use strict";

const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));

/** @param {HTMLElement} button */
function openCases(button) {
  byId("heading").textContent = button.dataset.heading ?? "";
  byId("summary").textContent = button.title;
  dialog.showModal();
  viewer.open((button.dataset.cases ?? "").split(" ").filter(Boolean).map(Number));
}

/**
 * A matrix is one stop for the Tab key.
 * @param {HTMLTableElement} table
 */
function setUpMatrix(table) {
  const heads = [...table.rows[0].cells].slice(1);
  const word = table.classList.contains("by-fault") ? "under" : "on";
  const rows = [...table.tBodies[0].rows];
  const grid = rows.map((row) => [...row.querySelectorAll("button")]);
  let stop = grid[0]?.[0];
  grid.forEach((buttons, y) =>
    buttons.forEach((button, x) => {
      button.dataset.heading = `${rows[y].cells[0].textContent} ${word} ${heads[x].textContent}`;
      button.ariaLabel = `${button.dataset.heading}: ${button.title}`;
      button.tabIndex = button === stop ? 0 : -1;
      button.addEventListener("focus", () => {
        stop.tabIndex = -1;
        stop = button;
        stop.tabIndex = 0;
      });
      button.addEventListener("keydown", (event) => {
        const next = new Map([
          ["ArrowLeft", buttons[x - 1]],
          ["ArrowRight", buttons[x + 1]],
          ["ArrowUp", grid[y - 1]?.[x]],
          ["ArrowDown", grid[y + 1]?.[x]],
        ]).get(event.key);
        if (!next || event.altKey) return;
        event.preventDefault();
        next.focus();
      });
    }),
  );
}

for (const table of document.querySelectorAll("table")) {
  if (table.classList.contains("matrix")) setUpMatrix(table);
}
document.addEventListener("click", ({ target }) => {
  if (target === dialog || target === byId("close")) return dialog.close();
  const button = target instanceof Element ? target.closest("[data-cases]") : null;
  if (button instanceof HTMLElement) openCases(button);
});
