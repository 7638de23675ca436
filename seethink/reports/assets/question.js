// An item's question, with its formulas, pictures and options, and the texts that runs wrote about its pictures.

const MATHML = "http://www.w3.org/1998/Math/MathML";
const SHORT_CAPTION = 160; // characters; a longer one would make a tall, thin column under its picture
const PRINTED_WIDTH = 600; // pixels that a question has on A4
const SIDE_NAMES = ["first", "second"];

/** The tree holds only the elements and attributes that mathml.py allows. */
function mathNode(tree) {
  if (typeof tree === "string") return tree;
  const [name, attributes, ...children] = tree;
  const node = document.createElementNS(MATHML, name);
  for (const [attribute, value] of Object.entries(attributes)) node.setAttribute(attribute, value);
  return fill(node, children.map(mathNode));
}

/** A formula cannot wrap. One that is too wide scrolls on a screen, and shrinks on paper. */
function fitFormulas(cards) {
  const formulas = [...cards.querySelectorAll(".formula")];
  const widths = formulas.map((formula) => [formula.scrollWidth, formula.parentElement.clientWidth]);
  widths.forEach(([width, room], at) => {
    formulas[at].classList.toggle("wide", width > room);
    formulas[at].style.setProperty("--fit", Math.min(1, PRINTED_WIDTH / width));
  });
}

function enlarge({ src, alt, naturalWidth, naturalHeight }) {
  const dialog = byId("enlarged");
  const picture = element("img", { src, alt });
  picture.style.width = `min(92vw, ${(84 * naturalWidth) / naturalHeight}vh, ${5 * naturalWidth}px)`;
  fill(dialog, picture, element("button", { type: "button" }, "Close"));
  dialog.onclick = () => dialog.close();
  dialog.showModal();
}

function picture(item, position) {
  const thumbnail = data.pictures[item.pictures[position]];
  const alt = `picture ${position + 1}`;
  if (!thumbnail) return element("span", { className: "picture absent" }, `${alt} is not included`);
  const image = element("img", { src: `data:image/webp;base64,${thumbnail}`, alt });
  return element("button", { type: "button", className: "picture", title: `Enlarge ${alt}`, onclick: () => enlarge(image) }, image);
}

function pieceNodes(pieces, item, phrase) {
  return pieces.map((piece) => {
    if (typeof piece === "string") return marked(piece, [searchLayer(piece, phrase)]);
    const isHit = piece.math && phrase && shownMatcher(phrase)([piece]);
    if (piece.math) return element("span", { className: `formula${isHit ? " hit" : ""}`, title: piece.source }, mathNode(piece.math));
    return piece.blank ? element("span", { className: "blank", ariaLabel: "blank" }) : picture(item, piece.picture);
  });
}

/** `picks` tells whether an answer or label means this option. */
function choiceTags(outcomes, picks) {
  const chosen = ({ result }, side) =>
    picks(result.answer) && (outcomes.length > 1 ? tag(`chosen side-${side}`, `${SIDE_NAMES[side]} chose`) : tag("chosen", "chosen"));
  return [picks(outcomes[0].item.label) && tag("correct", "true answer"), outcomes.map(chosen)];
}

function optionList(outcomes, phrase) {
  const { item } = outcomes[0];
  const options = item.question.options.map((pieces, at) => {
    const letter = String.fromCharCode(65 + at);
    const picks = (answer) => /^[A-Z]+$/.test(answer?.trim() ?? "") && answer.includes(letter);
    const content = box("option-text", pieceNodes(pieces, item, phrase));
    const properties = { className: picks(item.label) ? "is-true" : "" };
    const tags = box("tags", choiceTags(outcomes, picks));
    return pieces.length > 0 && element("li", properties, element("b", {}, `${letter}.`), content, tags);
  });
  const hasPictures = item.question.options.flat().some((piece) => piece.picture !== undefined);
  return options.length > 0 && element("ul", { className: `options${hasPictures ? " pictured" : ""}` }, options);
}

const kindsWritten = (outcomes) => Object.keys(TEXT_KINDS).filter((kind) => outcomes.some(({ result }) => result[kind]));
const textsOf = (outcomes, kind, position) => outcomes.map(({ result, text }) => text(result[kind]?.[position]));

/** For each run, what it was told of a picture. */
function captionNodes(outcomes, position, phrase) {
  const kinds = kindsWritten(outcomes);
  const byKind = kinds.map((kind) => {
    const texts = textsOf(outcomes, kind, position);
    const name = (kinds.length > 1 || kind !== "caption") && `${TEXT_KINDS[kind]} `;
    return markedTexts(texts, phrase).map((nodes, side) => {
      const absence = element("i", {}, typeof texts[side] === "string" ? "empty" : "none");
      return element("p", {}, name && element("b", {}, name), texts[side]?.trim() ? nodes : absence);
    });
  });
  return outcomes.map((_, side) => byKind.map((paragraphs) => paragraphs[side]));
}

/** A row for each picture. One that comes again with the same texts gets no second row. */
function captionRows(outcomes, phrase) {
  const { item } = outcomes[0];
  const kinds = kindsWritten(outcomes);
  const seen = new Set();
  const rows = item.pictures.map((hash, position) => {
    const content = JSON.stringify([hash ?? position, kinds.map((kind) => textsOf(outcomes, kind, position))]);
    if (seen.has(content) || !seen.add(content)) return null;
    const captions = sideBySide(captionNodes(outcomes, position, phrase));
    return element("figure", {}, picture(item, position), element("figcaption", {}, captions));
  });
  return kinds.length > 0 && rows.length > 0 && box("captions", element("h5", {}, "The pictures as text"), rows);
}

function stacks(outcomes, phrase, hasCaptions) {
  const { item, run } = outcomes[0];
  const size = item.pictures.length / run.set.sides.length;
  const figures = item.pictures.map((_, position) => {
    const caption = hasCaptions && element("figcaption", {}, captionNodes(outcomes, position, phrase));
    return element("figure", {}, picture(item, position), caption);
  });
  return run.set.sides.map((side, at) => {
    const title = element("h5", {}, `${side} (${at + 1})`, choiceTags(outcomes, (answer) => answer === side));
    return box("stack", title, box("pictures", figures.slice(at * size, (at + 1) * size)));
  });
}

function questionNodes(outcomes, phrase) {
  const { item, run } = outcomes[0];
  if (new Set(outcomes.map(({ item }) => JSON.stringify([item.text, item.pictures]))).size > 1) {
    const warning = element("p", { className: "warning" }, "The two runs were given other words or pictures for this item.");
    return [warning, sideBySide(outcomes.map((outcome) => questionNodes([outcome], phrase)))];
  }
  if (run.set.sides.length) {
    const length = (position) => kindsWritten(outcomes).flatMap((kind) => textsOf(outcomes, kind, position)).join("").length;
    const fitBelow = outcomes.length === 1 && item.pictures.every((_, position) => length(position) <= SHORT_CAPTION);
    return [box("stacks", stacks(outcomes, phrase, fitBelow)), !fitBelow && captionRows(outcomes, phrase)];
  }
  const { stem, options, rest } = item.question;
  const placed = new Set([stem, ...options, rest].flat().map((piece) => piece.picture));
  const unplaced = item.pictures.map((_, position) => !placed.has(position) && picture(item, position));
  const paragraph = (pieces) => pieces.length > 0 && box("question", pieceNodes(pieces, item, phrase));
  const hasUnplaced = unplaced.some(Boolean);
  return [
    [paragraph(stem), optionList(outcomes, phrase), paragraph(rest), hasUnplaced && box("question", unplaced)],
    captionRows(outcomes, phrase),
  ];
}
