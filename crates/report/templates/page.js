"use strict";

const filter = document.getElementById("filter");
const cards = [...document.querySelectorAll(".card")];

function applyFilter() {
  const words = filter.words.value.toLowerCase().split(/\s+/);
  const group = filter.group.value;
  for (const card of cards) {
    const text = card.textContent.toLowerCase();
    const inGroup = !group || card.dataset.groups.split(" ").includes(group);
    card.hidden = !inGroup || !words.every((word) => text.includes(word));
  }
  filter.shown.value = `${cards.filter((card) => !card.hidden).length} of ${cards.length}`;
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

// A link may lead to a card that is filtered out, or into a file that is folded.
function reveal(link) {
  const target = document.getElementById(link.hash.slice(1));
  if (target?.hidden) {
    filter.reset();
    applyFilter();
  }
  target?.closest("details")?.setAttribute("open", "");
}

filter.addEventListener("input", applyFilter);
filter.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("click", ({ target }) => {
  if (target.matches(".copy")) copy(target);
  if (target.matches("a[href]")) reveal(target);
});
applyFilter();
