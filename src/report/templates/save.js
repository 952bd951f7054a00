// The whole picture as the slider leaves it, above its legend, in plain shapes that need no style sheet.
function standalone(graph, whole) {
  const shape = (tag, attributes, ...children) => {
    const made = document.createElementNS(graph.namespaceURI, tag);
    Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
    made.append(...children);
    return made;
  };
  const [picture, legend] = [graph, document.querySelector(".legend svg")].map((svg) => svg.cloneNode(true));
  const unseen = ".target, .edge.unlikely, .mark.unlikely > :first-child, .mark:not(.unlikely) > :last-child";
  all(unseen, picture).forEach((item) => item.remove());
  const note = document.querySelector(".filter:not([hidden])")?.textContent;
  // A large picture is viewed smaller, so its legend grows with it.
  const scale = Math.max(1, whole.width / 1500);
  const { width: keysWidth, height: keysHeight } = legend.viewBox.baseVal;
  const width = Math.ceil(Math.max(whole.width, keysWidth * scale, note ? 720 : 0));
  const height = Math.ceil(whole.height + (keysHeight + (note ? 20 : 0)) * scale);
  const font = ["font-family", "font-size", "fill"].map((name) => [name, graph.getAttribute(name)]);
  const svg = shape("svg", { width, height, viewBox: `0 0 ${width} ${height}`, ...Object.fromEntries(font) },
    picture.querySelector("title"),
    shape("rect", { width, height, fill: "#fff" }),
    shape("g", { transform: `translate(${(width - whole.width) / 2} 0)` }, picture.lastElementChild),
    shape("g", { transform: `translate(0 ${whole.height}) scale(${scale})` }, legend.lastElementChild,
      note ? shape("text", { x: 16, y: keysHeight + 4, "font-size": 12 }, note) : ""));
  return { width, height, text: new XMLSerializer().serializeToString(svg) };
}

function download(blob, extension) {
  const link = Object.assign(element("a"), { href: URL.createObjectURL(blob), download: `${document.title}.${extension}` });
  link.click();
}

function saving(graph, whole) {
  byId("save-svg").addEventListener("click", () => {
    download(new Blob([standalone(graph, whole).text], { type: "image/svg+xml" }), "svg");
  });
  byId("save-png").addEventListener("click", async () => {
    const { width, height, text } = standalone(graph, whole);
    const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
    await image.decode();
    // Sharp in print, and within the 16 million pixels that a phone allows a canvas.
    const scale = Math.min(4, Math.sqrt(16e6 / (width * height)));
    const canvas = Object.assign(element("canvas"), { width: width * scale, height: height * scale });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    canvas.toBlob((blob) => download(blob, "png"));
  });
}
