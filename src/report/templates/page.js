"use strict";
// Users' text is only ever read and written as textContent.
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function element(tag, text) {
  const made = document.createElement(tag);
  made.textContent = text;
  return made;
}

function sortable(title) {
  title.addEventListener("click", () => {
    const body = title.closest("table").tBodies[0];
    const numeric = title.classList.contains("number");
    const was = title.getAttribute("aria-sort");
    const ascending = was ? was === "descending" : !numeric;
    const key = ({ cells }) => (numeric ? +cells[title.cellIndex].dataset.value : cells[title.cellIndex].textContent);
    const compare = numeric ? (x, y) => x - y : new Intl.Collator("en", { numeric: true }).compare;
    const rows = [...body.rows].sort((x, y) => (ascending ? 1 : -1) * compare(key(x), key(y)));
    body.replaceChildren(...rows);
    all("th", title.parentNode).forEach((other) => other.removeAttribute("aria-sort"));
    title.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  });
}

// Pan and zoom, by changing the picture's viewBox.
function camera(svg) {
  const view = svg.viewBox.baseVal;
  const whole = { x: 0, y: 0, width: view.width, height: view.height };
  const LARGEST = 1.35;
  const show = ({ x, y, width, height }) => {
    const [w, h] = [Math.max(width, svg.clientWidth / LARGEST), Math.max(height, svg.clientHeight / LARGEST)];
    Object.assign(view, { x: x + (width - w) / 2, y: y + (height - h) / 2, width: w, height: h });
  };
  const zoom = (factor, at = { x: view.x + view.width / 2, y: view.y + view.height / 2 }) => {
    const tooFar = factor > 1 && view.width > 4 * Math.max(whole.width, svg.clientWidth);
    if (tooFar || (factor < 1 && view.width < 120)) return;
    const [x, y] = [at.x + (view.x - at.x) * factor, at.y + (view.y - at.y) * factor];
    Object.assign(view, { x, y, width: view.width * factor, height: view.height * factor });
  };
  const inPicture = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const pointers = new Map();
  const state = { travelled: 0, fit: () => show(whole), show };
  state.legible = () => Math.min(svg.clientWidth / whole.width, svg.clientHeight / whole.height) > 0.7;
  svg.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(Math.exp(Math.max(-0.3, Math.min(0.3, event.deltaY / 100))), inPicture(event));
  }, { passive: false });
  svg.addEventListener("pointerdown", (event) => {
    pointers.set(event.pointerId, event);
    state.travelled = 0;
  });
  addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    const apart = (p, q) => Math.hypot(p.clientX - q.clientX, p.clientY - q.clientY);
    const other = [...pointers.values()].find((pointer) => pointer !== before);
    if (other) {
      zoom((apart(before, other) + 1) / (apart(event, other) + 1), inPicture(other));
    } else {
      const [from, to] = [inPicture(before), inPicture(event)];
      Object.assign(view, { x: view.x + from.x - to.x, y: view.y + from.y - to.y });
    }
    state.travelled += apart(before, event);
    pointers.set(event.pointerId, event);
  });
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, (event) => pointers.delete(event.pointerId));
  byId("zoom-in").addEventListener("click", () => zoom(1 / 1.4));
  byId("zoom-out").addEventListener("click", () => zoom(1.4));
  byId("fit").addEventListener("click", state.fit);
  state.fit();
  return state;
}

function explorer(svg) {
  const [nodes, edges, detail, view] = [all(".node", svg), all(".edge", svg), byId("detail"), camera(svg)];
  const hint = [...detail.children];
  const ends = (edge) => [nodes[edge.dataset.a], nodes[edge.dataset.b]];

  // Marks the chosen nodes and edges, and fades all that is not next to them.
  const highlight = (chosen) => {
    const picked = new Set(chosen);
    const near = edges.filter((edge) => picked.has(edge) || ends(edge).some((node) => picked.has(node)));
    const kept = new Set([...chosen, ...near, ...near.flatMap(ends)]);
    const fade = chosen.some((item) => item.matches(".node") || !view.legible());
    for (const item of [...nodes, ...edges]) {
      item.classList.toggle("chosen", picked.has(item));
      item.classList.toggle("aside", fade && !kept.has(item));
    }
    return [...kept];
  };
  const frame = (items) => {
    if (view.legible()) return view.fit();
    const boxes = items.map((item) => item.getBBox());
    const [x, y] = ["x", "y"].map((side) => Math.min(...boxes.map((box) => box[side])) - 24);
    const width = Math.max(...boxes.map((box) => box.x + box.width)) + 56 - x;
    const height = Math.max(...boxes.map((box) => box.y + box.height)) + 56 - y;
    view.show({ x, y, width, height });
  };
  const explain = (index) => {
    detail.replaceChildren(byId(`explanation-${index}`).content.cloneNode(true));
    detail.scrollTop = 0;
    return highlight(edges.slice(index, index + 1));
  };
  const listEdges = (node) => {
    const list = document.createElement("ul");
    for (const edge of edges.filter((edge) => ends(edge).includes(node))) {
      const button = element("button", edge.querySelector("title").textContent);
      button.dataset.explain = edge.dataset.edge;
      list.appendChild(document.createElement("li")).append(button);
    }
    detail.replaceChildren(element("h3", node.textContent), list.children.length ? list : element("p", "It has no edge."));
    return highlight([node]);
  };

  svg.addEventListener("click", ({ target }) => {
    if (view.travelled > 4) return;
    const [edge, node] = [target.closest(".edge"), target.closest(".node")];
    if (edge) return explain(+edge.dataset.edge);
    if (node) return listEdges(node);
    detail.replaceChildren(...hint);
    highlight([]);
  });
  addEventListener("click", ({ target }) => {
    if (!target.matches("[data-explain]")) return;
    const fromTable = target.closest("table");
    const shown = explain(+target.dataset.explain);
    if (fromTable && shown.length) frame(shown);
    if (fromTable) document.querySelector(".explorer").scrollIntoView({ block: "center" });
  });
  byId("search").addEventListener("input", ({ target }) => {
    const wanted = target.value.trim().toLowerCase();
    const name = (node) => node.textContent.toLowerCase();
    const exact = nodes.filter((node) => name(node) === wanted);
    const found = exact.length ? exact : nodes.filter((node) => wanted && name(node).includes(wanted));
    const shown = found.length === 1 ? listEdges(found[0]) : highlight(found);
    byId("status").textContent = wanted ? `${found.length} found` : "";
    if (found.length) frame(shown);
    else view.fit();
  });

  const slider = byId("confidence");
  const threshold = () => {
    for (const item of all("[data-p]", svg)) item.classList.toggle("unlikely", +item.dataset.p < +slider.value);
    const kept = edges.filter((edge) => !edge.classList.contains("unlikely")).length;
    byId("threshold").textContent = `${(+slider.value).toFixed(2)}: ${kept} of ${edges.length} edges`;
  };
  if (slider) {
    slider.addEventListener("input", threshold);
    threshold();
  }
}

all("th").forEach(sortable);
all("#graph svg").forEach(explorer);
