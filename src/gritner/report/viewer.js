// The viewer of text, scan and boxes. It shows the sheets of sheets.py, whose offsets count code points.

const $ = (id) => document.getElementById(id);
const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
/** A pattern for these words, with any white space between them. */
const literally = (words) => words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");

/** An element. Strings among its children become text, never markup. */
function h(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child));
  return node;
}

const chip = ({ label, hue }) => h("span", { className: "chip", style: `--hue: ${hue}` }, label);

/** A row of the list at the side. */
function listRow(row, isCurrent, onclick) {
  const title = h("span", { className: "title", dir: "auto" }, row.title, row.note && h("small", {}, row.note));
  const count = h("span", { className: "count" }, row.count?.toLocaleString("en"));
  const properties = { type: "button", className: row.state ?? "", ariaCurrent: isCurrent, tabIndex: isCurrent ? 0 : -1 };
  return h("button", { ...properties, onclick }, title, row.label && chip(row), count);
}

/** The server's answer. Its refusal, or its silence, becomes an error that says what to do. */
async function request(path, options, whenStopped) {
  const response = await fetch(path, options).catch(() => Promise.reject(new Error(whenStopped)));
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.detail ?? `The server answered with error ${response.status}.`);
  return answer;
}

const viewer = (() => {
  const READABLE = 12; // The least height of a name in focus on the scan, in pixels.
  const nodes = new Map(); // Each mark's element in the text, then its boxes.
  let scanned, focused, options;

  function hint(mark) {
    const confidence = mark.confidence == null ? null : percent(mark.confidence);
    return [mark.meant && `Read as ${mark.meant}`, mark.label, confidence, mark.ref !== "NIL" && mark.ref].filter((one) => one).join(" · ");
  }

  function element(tag, mark) {
    const className = `${mark.state ?? ""} ${mark.meant ? "repaired" : ""}`.trim();
    const node = h(tag, { className, title: hint(mark), style: `--hue: ${mark.hue ?? 0}` });
    if (!mark.label) return node;
    nodes.set(mark, [...(nodes.get(mark) ?? []), node]);
    node.dataset.type = mark.label;
    node.onmouseenter = () => point(mark, true);
    node.onmouseleave = () => point(mark, false);
    node.onclick = (event) => {
      event.stopPropagation();
      if (getSelection().isCollapsed) options.onPick(mark);
    };
    return node;
  }

  /** Spans may nest. One that crosses the end of another is cut short there. */
  function text(sheet) {
    const letters = [...sheet.text];
    const repairs = sheet.repairs.filter((one) => !sheet.marks.some((mark) => mark.start < one.end && one.start < mark.end));
    const spans = [sheet.passage, ...sheet.marks, ...repairs].filter((one) => one);
    spans.sort((one, other) => one.start - other.start || other.end - one.end);
    let place = sheet.start;
    function fill(parent, end) {
      const write = (until) => parent.append(letters.slice(place - sheet.start, (place = until) - sheet.start).join(""));
      while (spans[0]?.start < end) {
        const span = spans.shift();
        write(Math.max(span.start, place));
        parent.append(fill(element(span.label ? "mark" : "span", span), Math.min(span.end, end)));
      }
      write(Math.max(end, place));
      return parent;
    }
    return fill(h("div", { className: "text", dir: "auto", sheet }), sheet.start + letters.length);
  }

  function size() {
    const [width, height] = scanned.size;
    return [width ?? $("picture").naturalWidth, height ?? $("picture").naturalHeight];
  }

  function drawBoxes() {
    const [width, height] = size();
    $("paper").style.aspectRatio = `${width} / ${height}`;
    const box = (mark, [left, top, right, bottom]) => {
      const node = element("i", mark);
      const gaps = [top / height, 1 - right / width, 1 - bottom / height, left / width];
      node.style.inset = gaps.map((gap) => `${100 * gap}%`).join(" ");
      return node;
    };
    for (const own of nodes.values()) own.length = 1;
    $("boxes").replaceChildren(...scanned.marks.flatMap((mark) => mark.boxes.map((edges) => box(mark, edges))));
  }

  /** Makes the scan this wide, or else as wide as lets the whole page be seen. */
  function zoom(pixels = 0) {
    const [frame, [width, height]] = [$("frame"), size()];
    const whole = Math.min(frame.offsetWidth, (frame.offsetHeight * width) / height) - 2;
    const middle = [frame.scrollLeft + frame.clientWidth / 2, frame.scrollTop + frame.clientHeight / 2];
    const growth = Math.max(pixels, whole) / $("paper").offsetWidth;
    $("paper").style.width = `${Math.max(pixels, whole)}px`;
    frame.scrollTo(middle[0] * growth - frame.clientWidth / 2, middle[1] * growth - frame.clientHeight / 2);
  }

  function isIn(node, pane, margin = 0) {
    const [inner, outer] = [node, pane].map((one) => one.getBoundingClientRect());
    return inner.top >= outer.top + margin && inner.bottom <= outer.bottom - margin && inner.left >= outer.left && inner.right <= outer.right;
  }

  function reveal(node, pane, margin) {
    if (node && !isIn(node, pane, margin)) node.scrollIntoView({ block: "center", inline: "center" });
  }

  function point(mark, isOn) {
    for (const node of nodes.get(mark) ?? []) node.classList.toggle("pointed", isOn);
    if (isOn && nodes.get(mark)[0].matches(":hover")) reveal(nodes.get(mark)[1], $("frame"));
  }

  /** Brings a mark into view, in the text and on the scan. Without one, the whole page is shown. */
  function focus(mark) {
    for (const node of nodes.get(focused) ?? []) node.classList.remove("focused");
    const [inText, ...boxes] = nodes.get((focused = mark)) ?? [];
    for (const node of nodes.get(mark) ?? []) node.classList.add("focused");
    reveal(inText ?? $("sheets").querySelector(".passage"), $("sheets"), 40); // With a line on either side.
    if (!scanned) return;
    if (!boxes.length) return zoom();
    const [left, top, right, bottom] = mark.boxes[0];
    const [width, room] = [size()[0], $("frame").clientWidth - 20];
    zoom(Math.min(Math.max((READABLE * width) / (bottom - top || 1), room), (room * width) / (right - left || 1)));
    boxes[0].scrollIntoView({ block: "center", inline: "center" });
  }

  /** Only the first sheet may have a scan. `onPick` is given a mark that was clicked. */
  function show(sheets, given) {
    options = given;
    nodes.clear();
    const [before, scrolled] = [$("sheets").querySelector("h2")?.textContent, $("sheets").scrollTop];
    $("sheets").replaceChildren(...sheets.map((sheet) => h("section", {}, h("h2", {}, sheet.title), text(sheet))));
    $("sheets").scrollTop = before === sheets[0]?.title ? scrolled : 0;
    scanned = sheets[0]?.picture ? sheets[0] : null;
    $("scan").hidden = !scanned;
    if (scanned) {
      const address = options.address(scanned.picture);
      if ($("picture").getAttribute("src") !== address) {
        $("paper").className = "waiting";
        $("picture").src = address;
      }
      drawBoxes();
    }
    focus(options.focus);
  }

  /** The sheet and the offsets of the text that is selected, without white space at its ends. */
  function selection() {
    const range = getSelection().isCollapsed ? null : getSelection().getRangeAt(0);
    const holder = [...$("sheets").querySelectorAll(".text")].find((one) => one.contains(range?.commonAncestorContainer ?? null));
    if (!holder || !range.toString().trim()) return null;
    const before = new Range();
    before.setStart(holder, 0);
    before.setEnd(range.startContainer, range.startOffset);
    const start = holder.sheet.start + [...(before.toString() + range.toString().match(/^\s*/)[0])].length;
    return { start, end: start + [...range.toString().trim()].length, text: range.toString().trim() };
  }

  /** Tints each place in the text where these words stand, and brings the first into view. */
  function highlight(words) {
    const pattern = new RegExp(literally(words), "giu");
    const [walker, ranges] = [document.createTreeWalker($("sheets"), NodeFilter.SHOW_TEXT), []];
    while (words && walker.nextNode()) {
      for (const { 0: found, index } of walker.currentNode.data.matchAll(pattern)) {
        const range = ranges[ranges.push(new Range()) - 1];
        range.setStart(walker.currentNode, index);
        range.setEnd(walker.currentNode, index + found.length);
      }
    }
    CSS.highlights?.set("found", new Highlight(...ranges));
    if (!ranges.length || focused) return;
    $("sheets").scrollBy(0, ranges[0].getBoundingClientRect().top - $("sheets").getBoundingClientRect().top - 100);
  }

  $("picture").onload = () => {
    $("paper").className = "";
    if (!scanned || scanned.size.every((side) => side)) return;
    drawBoxes();
    focus(focused);
  };
  $("picture").onerror = () => ($("paper").className = "missing");
  $("smaller").onclick = () => zoom($("paper").offsetWidth / 1.4);
  $("larger").onclick = () => zoom($("paper").offsetWidth * 1.4);
  $("whole").onclick = () => zoom();
  // Whoever scrolls away from the name in focus is reading the others, so their boxes must be in view too.
  $("sheets").onscroll = () => scanned && nodes.has(focused) && !isIn(nodes.get(focused)[0], $("sheets")) && zoom();
  new ResizeObserver(() => scanned && focus(focused)).observe($("scan"));
  return { show, focus, selection, highlight };
})();
