// What the panel says about a variable, a pair or a search. Each function returns its elements.

function action(text, dataset) {
  const button = element("button", text);
  Object.assign(button.dataset, dataset);
  return button;
}

// What an edge and its marks claim, each with its probability.
function claims(edge, names) {
  const [marks, [p, ...ends]] = [marksOf(edge), edge.dataset.chances.split("|")];
  const verbs = marks.includes("-") ? { "-": "causes" } : { "<": "does not cause", ">": "does not cause" };
  const claim = (mark, side) => (verbs[mark] ? [`${names[side]} ${verbs[mark]} ${names[1 - side]}: ${ends[side]}`] : []);
  return p ? [`edge: ${p}`, ...marks.flatMap(claim)].join(" · ") : "";
}

// A variable's neighbours, by the marks at its own end and at theirs.
function neighbours(node, nodes, edges) {
  const headings = { ">-": "Causes", "->": "Effects", ">>": "Shares a hidden cause with", open: "Open neighbours" };
  const groups = new Map(Object.values(headings).map((heading) => [heading, []]));
  // An edge holds at every step, so a series also has those from its past to the present.
  const [name, LAG] = [nodes[node].textContent, /\[t-\d+\]$/];
  const isPast = (at, other) => nodes[at].textContent.replace(LAG, "") === name && !LAG.test(nodes[other].textContent);
  const own = edges.filter(({ dataset: { a, b } }) => [+a, +b].includes(node) || isPast(a, b) || isPast(b, a));
  const shown = own.filter((edge) => !edge.matches(".unlikely"));
  for (const edge of shown) {
    const { a, b, chances, remark } = edge.dataset;
    const [side, names, marks] = [+(+a !== node && (+b === node || isPast(b, a))), [a, b].map((at) => nodes[at].textContent), marksOf(edge)];
    const kind = chances.endsWith("open|open") ? "open" : (marks[side] + marks[1 - side]).replace("<", ">");
    const button = action(names[1 - side], { explain: edge.dataset.edge });
    groups.get(headings[kind] ?? headings.open).push(element("li", button, element("small", remark ?? claims(edge, names))));
  }
  const filled = [...groups].filter(([, entries]) => entries.length);
  const hidden = own.length - shown.length;
  return [
    element("h3", name),
    ...filled.flatMap(([heading, entries]) => [element("h4", heading), element("ul", ...entries)]),
    element("p", hidden ? `Edges under the threshold: ${hidden}.` : own.length ? "" : "No edge was found for it."),
  ];
}

function explanation(template) {
  const text = template.content.textContent;
  const occurs = (term) => new RegExp(`\\b${term.querySelector("dt").textContent}`, "i").test(text);
  const terms = all("#terms dl > div").filter(occurs).map((term) => term.cloneNode(true));
  return [template.content.cloneNode(true), element("dl", ...terms)];
}

// A pair without an edge in a large graph, of which the page knows only what separates it.
function separation(pair, nodes) {
  const { separators, command } = byId("ask").dataset;
  const [a, b] = pair.map((at) => nodes[at].textContent);
  const entry = separators?.split(";").find((entry) => entry.startsWith(`${pair},`));
  const given = entry?.split(",").slice(2).map((at) => nodes[at].textContent) ?? [];
  const reason = given.length
    ? `In the graph they are independent given ${new Intl.ListFormat("en-GB").format(given)}: that is the separating set.`
    : "In the graph they are independent: the separating set is empty.";
  return [
    element("h3", `${a} and ${b} have no edge`),
    element("p", separators === undefined ? "" : reason),
    element("p", `This page holds no more about the pair. Ask ${command}.`),
  ];
}

function matches(found, nodes, wanted) {
  if (!found.length) return [element("h3", `No variable matches “${wanted}”`)];
  const entries = found.map((node) => element("li", action(nodes[node].textContent, { node })));
  return [element("h3", `${found.length} variables match`), element("ul", ...entries)];
}
