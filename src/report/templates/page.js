// Users' text is only ever read and written as text, and never as markup.
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function sortable(title) {
  title.addEventListener("click", () => {
    const body = title.closest("table").tBodies[0];
    const numeric = title.classList.contains("number");
    const was = title.getAttribute("aria-sort");
    const ascending = was ? was === "descending" : !numeric;
    const key = ({ cells: { [title.cellIndex]: cell } }) => (numeric ? +(cell.dataset.value ?? cell.dataset.p) : cell.textContent);
    const compare = numeric ? (x, y) => x - y : new Intl.Collator("en", { numeric: true }).compare;
    const rows = [...body.rows].sort((x, y) => (ascending ? 1 : -1) * compare(key(x), key(y)));
    body.replaceChildren(...rows);
    all("th", title.parentNode).forEach((other) => other.removeAttribute("aria-sort"));
    title.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  });
}

function copying(button) {
  button.addEventListener("click", async () => {
    const text = button.nextElementSibling;
    getSelection().selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(text.innerText);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected: press Ctrl+C";
    }
  });
}

all("th").forEach(sortable);
all(".copy").forEach(copying);
