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
  const state = { travelled: 0, whole, fit: () => show(whole) };
  state.legible = () => Math.min(svg.clientWidth / whole.width, svg.clientHeight / whole.height) > 0.7;
  // Zooms to these items, unless all can be read as it is.
  state.frame = (items) => {
    if (state.legible() || !items.length) return state.fit();
    const boxes = items.map((item) => item.getBBox());
    const [x, y] = ["x", "y"].map((side) => Math.min(...boxes.map((box) => box[side])) - 24);
    const width = Math.max(...boxes.map((box) => box.x + box.width)) + 56 - x;
    const height = Math.max(...boxes.map((box) => box.y + box.height)) + 56 - y;
    show({ x, y, width, height });
  };
  addEventListener("beforeprint", () => Object.assign(view, whole));
  addEventListener("afterprint", state.fit);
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
