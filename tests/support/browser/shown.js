// For each picture on the page: what it shows, and the files that its CSV and NumPy buttons give.
// What it shows is read from the page, from Plotly, and from the arrays that a canvas is painted from.
async (scripts) => {
  const { Card } = await import(`${scripts}share/cards.js`);
  const { formatsOf } = await import(`${scripts}share/formats.js`);
  // Titles, captions, legends and axes say how to read the numbers.
  const WORDS = `h2, header, figcaption, caption, thead, .gf-legend, .gf-caption, .gf-zone, .gf-flag,
    .gf-layer-number, .gf-prediction > a, .main-svg, title, .gf-rows, .gf-columns, .gf-tick,
    .gf-stage, .gf-group, .gf-corner, .gf-more-rows`;

  async function fileOf(card, label) {
    const format = formatsOf(card).find((each) => each.label === label);
    const [{ createObjectURL }, { click }] = [URL, HTMLAnchorElement.prototype];
    let file;
    URL.createObjectURL = (blob) => createObjectURL((file = blob));
    HTMLAnchorElement.prototype.click = () => {};
    try {
      await format.save();
    } finally {
      URL.createObjectURL = createObjectURL;
      HTMLAnchorElement.prototype.click = click;
    }
    return new Promise((done) => {
      const reader = new FileReader();
      reader.onload = () => done(reader.result.split(",").at(-1));
      reader.readAsDataURL(file);
    });
  }

  /** The exact numbers, in lists that are read together, such as a table's columns. */
  function printedLists(element) {
    const matrices = [...element.querySelectorAll(".gf-matrix")];
    const listOf = (number, at) => {
      if (matrices.length) return matrices.indexOf(number.closest("table"));
      if (number.closest(".gf-route-label")) return `label ${at}`; // these lie in no order
      if (number.closest(".gf-beam")) return number.parentElement.textContent[0]; // × or =
      return number.closest("td")?.cellIndex ?? number.className;
    };
    const lists = Object.groupBy(element.querySelectorAll("[data-value]"), listOf);
    return Object.values(lists).map((list) => list.map(({ dataset }) => dataset.value));
  }

  function paintedLists(part) {
    if (part instanceof Float32Array) return [[...part]];
    if (!part || typeof part !== "object" || ArrayBuffer.isView(part)) return [];
    if (part.hidden) return [[...part.values].filter((_, at) => !part.hidden[at])];
    return Object.values(part).flatMap(paintedLists);
  }

  const plottedLists = (plot) =>
    plot.calcdata
      .filter(([{ trace }]) => trace.meta !== "not saved")
      .flatMap((points) => {
        const isBars = "s" in points[0];
        const drawn = points.filter(({ y, s }) => (isBars ? s : y !== undefined));
        // Numbers that are spaced evenly as categories are plotted at 0, 1, 2 and so on.
        const { x } = points[0].trace;
        if (isBars && plot.layout.xaxis.type === "category" && typeof x[0] === "number") {
          return [drawn.map(({ p }) => x[p]), drawn.map(({ s }) => s)];
        }
        return (isBars ? ["p", "s"] : ["x", "y"]).map((axis) => drawn.map((point) => point[axis]));
      });

  function textsOf(element) {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) {
      const { data, parentElement } = walker.currentNode;
      if (!parentElement.closest(`${WORDS}, [data-value]`)) texts.push(data);
    }
    const typed = [...element.querySelectorAll("input")].map(({ value }) => value);
    // A level line is labelled with its name, a colon and its value.
    const notes = [...element.querySelectorAll(".annotation-text")].flatMap(
      ({ textContent }) => textContent.match(/:.*?([\d.]+)$/)?.[1] ?? [],
    );
    return [...texts, ...typed, ...notes];
  }

  const found = [];
  for (const card of Card.all()) {
    const { element, data, kind, id } = card;
    const drawn = card.picture ?? data.equations?.find((each) => each.id === id) ?? data;
    const lists = [...printedLists(element), ...paintedLists(drawn)];
    if (kind === "chart") lists.push(...plottedLists(element));
    const hints = kind === "chips" ? data.rows.flat().map(({ hint }) => hint) : [];
    // Other pictures' titles only say which layer, head or token they are of.
    const hasRows = ["table", "chips"].includes(kind) && data.rows.flat().length > 0;
    const title = hasRows ? card.title.split(/“.*?”/) : [];
    found.push({
      ...{ id, kind, texts: [...textsOf(element), ...hints, ...title] },
      lists: lists.map((list) => list.join(" ")),
      csv: await fileOf(card, "CSV"),
      numpy: await fileOf(card, "NumPy"),
    });
  }
  return found;
};
