// Searching questions, captions and replies for a phrase, in any case. A formula is found as it is shown, or by its LaTeX.

const TEXT_KINDS = { caption: "caption", summary: "summary", ocr: "OCR" };

function phrasePattern(phrase, flags = "", space = "\\s+") {
  const words = phrase.trim().split(/\s+/);
  return new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join(space), `iu${flags}`);
}

function searchLayer(text, phrase) {
  const hits = phrase ? [...text.matchAll(phrasePattern(phrase, "g"))] : [];
  return { tag: "mark", className: "hit", ranges: hits.map((hit) => [hit.index, hit.index + hit[0].length]) };
}

/** Look-alikes such as a subscript digit, a bold letter or the minus sign become what a keyboard types. */
const typed = (text) => text.normalize("NFKC").replace(/[\u2061-\u2064]/g, "").replaceAll("−", "-").toLowerCase();
const mathText = (tree) => (typeof tree === "string" ? tree.replace(/\s/g, "") : tree.slice(2).map(mathText).join(""));

/** A function that tells whether pieces show the phrase. The spaces in and around a formula are the typesetter's. */
function shownMatcher(phrase) {
  const pattern = phrasePattern(typed(phrase), "", "\\s*");
  const words = (piece) => (typeof piece === "string" ? piece.trim() : piece.math ? mathText(piece.math) : " ");
  return (pieces) => pattern.test(typed(pieces.map(words).join("")));
}

function linesWritten(result) {
  const ofPictures = Object.keys(TEXT_KINDS).flatMap((kind) => result[kind] ?? []);
  return [result.response, result.reasoning, ...ofPictures].flat();
}

/** For each item of a block, whether each run has the phrase. */
function searchBlock({ lines, items }, phrase) {
  const [pattern, isShownIn] = [phrasePattern(phrase), shownMatcher(phrase)];
  const lineHolds = lines.map((line) => pattern.test(line));
  const hasAnyLine = lineHolds.includes(true);
  const asks = ({ text, question: { stem, options, rest } }) => pattern.test(text) || [stem, ...options, rest].some(isShownIn);
  return items.map((item) => {
    const isInQuestion = asks(item);
    const isAsked = ({ asked }) => (asked?.question ? asks(asked) : isInQuestion);
    return item.runs.map((result) => isAsked(result) || (hasAnyLine && linesWritten(result).some((line) => lineHolds[line])));
  });
}

async function searchSet(set, phrase) {
  if (set.searched?.phrase !== phrase) {
    const blocks = Promise.all(set.blocks.map(async (block) => searchBlock(await unpack(block), phrase)));
    set.searched = { phrase, hits: blocks.then((found) => found.flat()) };
  }
  return set.searched.hits;
}

/** A function that tells whether a run of one of these sets has the phrase on an item. */
async function searcher(phrase, searchedSets) {
  if (!phrase) return () => true;
  const hits = new Map();
  for (const set of searchedSets) hits.set(set, await searchSet(set, phrase));
  return (run, id) => hits.get(run.set)[run.set.places.get(id)][run.at];
}
