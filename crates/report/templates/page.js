"use strict";

// The address names what is chosen: `#ID` a card, and `#at-ID` its token in the source. The filter
// and the open files are kept in the history's entry, which Back and a reload bring back.

const all = (selector) => [...document.querySelectorAll(selector)];
const filter = document.getElementById("filter");
const fields = [filter.words, filter.category, filter.kind];
const cards = all(".card");
const folds = all("details");
const panes = all("main > section");
const texts = new Map(cards.map((card) => [card, card.textContent.toLowerCase()]));
const idOf = (card) => card.querySelector(".answer").id;

/** The card that the address names, with the answer in it and its token. */
function chosen() {
  const name = location.hash.slice(1);
  const answer = document.getElementById(name.replace(/^at-/, ""));
  const card = answer?.closest(".card");
  if (!card) return null;
  const mark = document.getElementById("at-" + idOf(card))?.parentElement;
  return { card, answer, mark, inSource: name.startsWith("at-") };
}

function applyFilter() {
  const words = filter.words.value.toLowerCase().split(/\s+/);
  const [category, kind] = [filter.category.value, filter.kind.value];
  let shown = 0;
  for (const card of cards) {
    const fits =
      (!category || card.dataset.category === category) &&
      (!kind || card.dataset.kinds.split(" ").includes(kind)) &&
      words.every((word) => texts.get(card).includes(word));
    if (card.hidden === fits) card.hidden = !fits;
    shown += fits;
  }
  filter.shown.value = `${shown} of ${filter.shown.dataset.total}`;
  for (const button of all(".legend button")) {
    button.setAttribute("aria-pressed", button.dataset.category === category);
  }
}

function highlight() {
  for (const element of all(".current")) {
    element.classList.remove("current");
    element.removeAttribute("aria-current");
  }
  const { card, mark } = chosen() ?? {};
  for (const element of [card, mark, mark?.closest(".line")]) {
    element?.classList.add("current");
    element?.setAttribute("aria-current", "true");
  }
}

/** Brings the chosen card and its line into sight, whatever hides them. */
function reveal() {
  highlight();
  const { card, answer, mark, inSource } = chosen() ?? {};
  if (!card) return;
  if (card.hidden) {
    filter.reset();
    applyFilter();
  }
  if (mark) mark.closest("details").open = true;
  (inSource && mark ? mark : card).focus({ preventScroll: true });
  mark?.scrollIntoView({ block: "center" });
  card.scrollIntoView({ block: "nearest" });
  answer.scrollIntoView({ block: "nearest" });
}

function save(address = location.href) {
  const state = {
    values: fields.map((field) => field.value),
    open: folds.filter((fold) => fold.open).map((fold) => fold.id),
    scrolled: panes.map((pane) => pane.scrollTop),
  };
  history.replaceState(state, "", address);
}

function restore(state) {
  if (state) {
    fields.forEach((field, index) => (field.value = state.values[index]));
    folds.forEach((fold) => (fold.open = state.open.includes(fold.id)));
  }
  applyFilter();
  if (state) panes.forEach((pane, index) => (pane.scrollTop = state.scrolled[index]));
  reveal();
  save();
}

function go(hash) {
  save();
  if (hash !== location.hash) history.pushState(null, "", hash);
  restore(null);
}

function filterChanged() {
  applyFilter();
  panes[0].scrollTop = 0;
  // The address must not name a card that the filter hides.
  save(chosen()?.card.hidden ? location.href.split("#")[0] : location.href);
  highlight();
}

/** Chooses the next card that is shown, or the one before. */
function step(direction) {
  const shown = cards.filter((card) => !card.hidden);
  const next = shown[shown.indexOf(chosen()?.card) + direction];
  if (!next) return;
  history.replaceState(null, "", "#" + idOf(next));
  restore(null);
}

async function copy(button) {
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected"; // No clipboard here; the reader can copy the selection.
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

filter.addEventListener("input", filterChanged);
filter.addEventListener("submit", (event) => {
  event.preventDefault();
  step(1);
});
folds.forEach((fold) => fold.addEventListener("toggle", () => save()));

document.addEventListener("click", (event) => {
  const target = event.target.closest("a, button");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (target.hash) {
    event.preventDefault();
    go(target.hash);
  } else if (target.dataset.focus) {
    document.getElementById(target.dataset.focus).focus();
  } else if (target.dataset.category) {
    const isOn = filter.category.value === target.dataset.category;
    filter.reset();
    filter.category.value = isOn ? "" : target.dataset.category;
    filterChanged();
  } else if (target.matches(".copy")) {
    copy(target);
  }
});

document.addEventListener("keydown", (event) => {
  const action = { "/": () => filter.words.select(), j: () => step(1), k: () => step(-1) }[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || fields.includes(event.target)) return;
  event.preventDefault();
  action();
});

// These come after the browser has scrolled to the address by itself.
history.scrollRestoration = "manual";
const initial = history.state;
addEventListener("popstate", ({ state }) => setTimeout(restore, 0, state));
addEventListener("load", () => setTimeout(restore, 0, initial));
