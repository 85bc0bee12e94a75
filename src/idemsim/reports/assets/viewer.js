// Shows one diagram, and steps through it. Users' text reaches the page only as text: the SVG was
// escaped when it was drawn, and all else goes through textContent.
"use strict";

/**
 * A number that stands for text is an index into `data.texts`. Times are in milliseconds.
 * @typedef {[store: number, name: number, value: ?number, lock: number, expires: ?number]} Change
 * @typedef {[at: number, caption: number, changes: Change[]]} Step
 * @typedef {object} Entry
 * @property {number} label
 * @property {number} title
 * @property {number} explanation
 * @property {string} command
 * @property {boolean} state Whether the stores' contents were recorded.
 * @property {number[]} svg Its lines.
 * @property {Step[]} steps The first stands for the time before the diagram's first.
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} tag @param {string} text */
function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

const viewer = (() => {
  const data = JSON.parse(byId("data").textContent ?? "");
  /** @type {string[]} */ const texts = data.texts;
  /** @type {Entry[]} */ const entries = data.entries;
  const slider = /** @type {HTMLInputElement} */ (byId("slider"));
  const veil = document.createElementNS("http://www.w3.org/2000/svg", "rect");
  /** @type {Entry} */ let entry;
  /** @type {SVGGElement[]} */ let rows = [];
  let position = 0;

  /** @param {number} milliseconds */
  function duration(milliseconds) {
    /** @type {[string, number][]} */
    const units = [["d", 86400e3], ["h", 3600e3], ["min", 60e3]];
    const [unit, size] = units.find(([, each]) => milliseconds >= 2 * each) ?? ["s", 1e3];
    return `${Number((milliseconds / size).toFixed(unit === "s" ? 3 : 1))}${unit}`;
  }

  /** The last change of each key or row, by store. What has gone shows only at the step it went. */
  function stateNow() {
    /** @type {Map<number, Map<number, [Change, boolean]>>} */
    const stores = new Map();
    entry.steps.slice(0, position + 1).forEach(([, , changes], step) => {
      for (const change of changes) {
        const [store, name, value] = change;
        const held = stores.get(store) ?? new Map();
        stores.set(store, held.set(name, [change, step === position && step > 0]));
        if (value === null && step < position) held.delete(name);
      }
    });
    return stores;
  }

  /** @param {[Change, boolean]} item */
  function stateItem([[, name, value, lock, expires], changed]) {
    const item = element("div", "", `${changed ? "changed" : ""} ${value === null ? "gone" : ""}`);
    const left = expires === null ? null : Math.max(0, expires - entry.steps[position][0]);
    const notes = [texts[lock], left === null ? "" : `expires in ${duration(left)}`];
    if (changed && value !== null) notes.push("just changed");
    item.append(
      element("dt", texts[name]),
      element("dd", value === null ? "gone" : texts[value]),
      element("dd", notes.filter(Boolean).join(", "), "soft"),
    );
    return item;
  }

  function showState() {
    const parts = [...stateNow()].flatMap(([store, held]) => {
      const list = element("dl", held.size === 0 ? "empty" : "");
      list.append(...[...held.values()].map(stateItem));
      return [element("h3", `In ${texts[store]}`), list];
    });
    const nothing = entry.state ? "The stores are empty." : "This run is too large to show its stores.";
    byId("state").replaceChildren(...(parts.length ? parts : [element("p", nothing, "soft")]));
  }

  /** @param {number} step */
  function goTo(step, scroll = true) {
    position = Math.max(0, Math.min(step, rows.length));
    const [at, caption] = entry.steps[position];
    slider.value = String(position);
    byId("place").textContent = `Step ${position} of ${rows.length}, at ${duration(at)}`;
    byId("caption").textContent = texts[caption];
    byId("back").ariaDisabled = String(position === 0);
    byId("forward").ariaDisabled = String(position === rows.length);
    rows.forEach((row, index) => row.classList.toggle("now", index + 1 === position));
    const next = rows[position];
    veil.setAttribute("height", next ? "100%" : "0");
    veil.setAttribute("y", String(next ? next.transform.baseVal[0].matrix.f + 1 : 0));
    if (scroll) reveal(rows[Math.max(position - 1, 0)]);
    showState();
  }

  /**
   * Scrolls the drawing alone, so that the buttons stay under the reader's finger.
   * @param {SVGGElement | undefined} row
   */
  function reveal(row) {
    if (!row) return;
    const frame = byId("drawing").getBoundingClientRect();
    const { top, bottom } = row.getBoundingClientRect();
    byId("drawing").scrollTop += Math.min(top - frame.top - 60, Math.max(bottom - frame.bottom + 40, 0));
    const subject = row.querySelector(".said, .noted")?.getBoundingClientRect();
    if (subject && (subject.left < frame.left || subject.right > frame.right))
      byId("drawing").scrollLeft += subject.left - frame.left - 40;
  }

  /** The lanes' names stay in view. */
  function pinHeads() {
    const svg = /** @type {SVGSVGElement} */ (byId("drawing").firstElementChild);
    const hidden = byId("drawing").getBoundingClientRect().top - svg.getBoundingClientRect().top;
    const scale = svg.viewBox.baseVal.width / (svg.clientWidth || 1);
    svg.querySelector(".heads")?.setAttribute("transform", `translate(0 ${Math.max(0, hidden * scale)})`);
  }

  /** @param {number} number */
  function show(number) {
    entry = entries[number];
    byId("explanation").textContent = texts[entry.explanation];
    byId("command").textContent = entry.command;
    byId("replay").hidden = !entry.command;
    byId("drawing").innerHTML = entry.svg.map((line) => texts[line]).join("");
    const svg = /** @type {SVGSVGElement} */ (byId("drawing").firstElementChild);
    svg.ariaLabel = `${texts[entry.title]}. ${texts[entry.explanation]}`;
    svg.querySelector(".heads")?.before(veil);
    rows = [.../** @type {NodeListOf<SVGGElement>} */ (svg.querySelectorAll(".step"))];
    rows.forEach((row, index) => row.addEventListener("click", () => goTo(index + 1, false)));
    slider.max = String(rows.length);
    goTo(rows.length, false);
    byId("drawing").scrollTo(0, 0);
  }

  /**
   * Offers these entries, and shows the first.
   * @param {number[]} numbers
   */
  function open(numbers) {
    const tabs = numbers.map((number) => element("button", texts[entries[number].label], "control"));
    tabs.forEach((tab, index) =>
      tab.addEventListener("click", () => {
        for (const other of tabs) other.ariaPressed = String(other === tab);
        show(numbers[index]);
      }),
    );
    byId("tabs").replaceChildren(...tabs);
    byId("tabs").hidden = tabs.length === 1;
    byId("viewer").hidden = tabs.length === 0;
    tabs[0]?.click();
  }

  veil.setAttribute("class", "veil");
  veil.setAttribute("width", "100%");
  byId("drawing").addEventListener("scroll", pinHeads);
  byId("back").addEventListener("click", () => goTo(position - 1));
  byId("forward").addEventListener("click", () => goTo(position + 1));
  slider.addEventListener("input", () => goTo(slider.valueAsNumber));
  document.addEventListener("keydown", (event) => {
    const steps = { ArrowLeft: position - 1, ArrowRight: position + 1, Home: 0, End: rows.length };
    const step = new Map(Object.entries(steps)).get(event.key);
    const elsewhere = event.defaultPrevented || event.altKey || event.metaKey || event.ctrlKey;
    if (step === undefined || elsewhere || byId("viewer").offsetHeight === 0) return;
    event.preventDefault();
    goTo(step);
  });
  return { open };
})();
