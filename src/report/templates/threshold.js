// The marks of an edge, with a circle for each that is under the threshold.
function marksOf(edge) {
  const isUnlikely = (side) => edge.querySelector(`.mark.unlikely[data-side="${side}"]`);
  const [left, , right] = edge.dataset.symbol;
  return [isUnlikely(1) ? "o" : left, isUnlikely(2) ? "o" : right];
}

// Applies the slider to the pictures and the tables alike.
function applyThreshold(least, edges) {
  for (const item of all("[data-p]")) item.classList.toggle("unlikely", +item.dataset.p < least);
  for (const row of all("tbody tr")) row.hidden = +row.querySelector("[data-p]")?.dataset.p < least;
  for (const cell of all("[data-link]")) {
    const edge = edges[cell.dataset.link];
    cell.querySelector(".symbol").textContent = marksOf(edge).join("-");
    cell.parentNode.hidden ||= edge.matches(".unlikely");
  }
  // In a time series, the copies of an edge in the past do not count.
  const counted = all("#section-edges [data-link]").map((cell) => edges[cell.dataset.link]);
  const kept = `${counted.filter((edge) => !edge.matches(".unlikely")).length} of ${counted.length} edges`;
  byId("threshold").textContent = `${least.toFixed(2)}: ${kept}`;
  for (const note of all(".filter")) {
    note.hidden = least === 0;
    note.textContent = `Only claims with a probability of ${least.toFixed(2)} or more are shown (${kept}); a less likely mark is drawn as a circle.`;
  }
}
