// Joins the picture, the panel and the controls.
function explorer(svg) {
  // A small graph needs no tall frame.
  document.querySelector(".explorer").style.setProperty("--natural", `${1.2 * svg.viewBox.baseVal.height + 50}px`);
  const [nodes, edges, detail, view] = [all(".node", svg), all(".edge", svg), byId("detail"), camera(svg)];
  const [slider, selects, hint] = [byId("confidence"), all("#ask select"), [...detail.children]];
  const ends = (edge) => [nodes[edge.dataset.a], nodes[edge.dataset.b]];

  // Marks the chosen nodes and edges, and fades all that is not next to them.
  const highlight = (chosen) => {
    const picked = new Set(chosen);
    const touches = (edge) => !edge.matches(".unlikely") && ends(edge).some((node) => picked.has(node));
    const near = edges.filter((edge) => picked.has(edge) || touches(edge));
    const kept = new Set([...chosen, ...near, ...near.flatMap(ends)]);
    const fade = chosen.some((item) => item.matches(".node") || !view.legible());
    for (const item of [...nodes, ...edges]) {
      item.classList.toggle("chosen", picked.has(item));
      item.classList.toggle("aside", fade && !kept.has(item));
    }
    return [...kept];
  };
  // What the panel shows, so that it can be shown anew when the slider moves.
  let refresh;
  const show = (content, chosen, asked = []) => {
    refresh = () => {
      detail.replaceChildren(...content());
      return highlight(chosen);
    };
    selects.forEach((select, at) => (select.value = asked[at] ?? ""));
    byId("panel").classList.toggle("open", chosen.length > 0);
    byId("panel").scrollTop = 0;
    return refresh();
  };
  // On a phone the panel covers the lower part of the screen.
  const isCovered = () => getComputedStyle(byId("panel")).position === "fixed";
  const clear = () => show(() => hint, []);
  const showNode = (node) => show(() => neighbours(node, nodes, edges), [nodes[node]], [node]);
  const showTopic = (template, asked = template.dataset.pair.split(",")) => {
    const edge = edges[template.id.split("-")[1]];
    return show(() => explanation(template), edge ? [edge] : asked.map((at) => nodes[at]), asked);
  };
  const showPair = (asked) => {
    const pair = [...asked].sort((a, b) => a - b);
    const template = document.querySelector(`template[data-pair="${pair}"]`);
    return template ? showTopic(template, asked) : show(() => separation(pair, nodes), pair.map((at) => nodes[at]), asked);
  };

  svg.addEventListener("click", ({ target }) => {
    if (view.travelled > 8) return;
    const [edge, node] = [target.closest(".edge"), target.closest(".node")];
    if (edge) showTopic(byId(`explanation-${edge.dataset.edge}`));
    else if (node) showNode(nodes.indexOf(node));
    else clear();
    if (isCovered()) byId("graph").scrollIntoView();
  });
  addEventListener("click", ({ target }) => {
    const button = target.closest("[data-explain], [data-node]");
    if (!button) return;
    const [{ explain, node }, isFar] = [button.dataset, !button.closest(".explorer")];
    const shown = node ? showNode(+node) : showTopic(byId(`explanation-${explain}`));
    if (isFar || node) view.frame(shown);
    if (isFar) (isCovered() ? byId("graph") : document.querySelector(".explorer")).scrollIntoView();
  });
  byId("close").addEventListener("click", clear);
  byId("search").addEventListener("input", ({ target }) => {
    const wanted = target.value.trim();
    const where = (fits) => [...nodes.keys()].filter((at) => fits(nodes[at].textContent.toLowerCase(), wanted.toLowerCase()));
    const exact = where((name, text) => name === text);
    const found = exact.length ? exact : where((name, text) => name.includes(text));
    if (!wanted) view.frame(clear());
    else if (found.length === 1) view.frame(showNode(found[0]));
    else view.frame(show(() => matches(found, nodes, wanted), found.map((at) => nodes[at])));
  });
  const byName = new Intl.Collator("en", { numeric: true }).compare;
  for (const select of selects) {
    const options = nodes.map((node, at) => new Option(node.textContent, at)).sort((x, y) => byName(x.text, y.text));
    select.append(new Option("", ""), ...options);
    select.addEventListener("change", () => {
      const asked = [...new Set(selects.map(({ value }) => value).filter(Boolean))].map(Number);
      view.frame(asked.length === 2 ? showPair(asked) : asked.length ? showNode(asked[0]) : clear());
    });
  }
  clear();
  saving(svg, view.whole);
  if (!slider) return;
  const threshold = () => {
    applyThreshold(+slider.value, edges);
    refresh();
  };
  slider.addEventListener("input", threshold);
  // Going back, a browser restores the slider without a word, some only after showing the page.
  addEventListener("pageshow", () => setTimeout(threshold));
  threshold();
}

all("#graph svg").forEach(explorer);
