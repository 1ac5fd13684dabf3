// The search page: it loads matches, ranks them, and shows them with pagination.
"use strict";

const PAGE_SIZE = 50;
const KIND_LABELS = { story: "TV story", article: "Article", overview: "Overview" };
const [statusLine, resultList, moreButton, saveButton] = ["status", "results", "more", "save"].map(
  (id) => document.getElementById(id),
);
const form = document.querySelector("form");
const parameters = restoreForm(form);
const terms = parseQuery(parameters.q);
const matches = [];
let batches;
let isComplete = false;
let lastDay = "";

// Sorts by BM25. MiniSearch indexes one token for each match of a term, and padding for the length.
function rankDocuments(documents) {
  const tokenize = (text) => {
    const normalized = normalizeText(text);
    const hits = terms.flatMap(({ pattern }, n) => normalized.match(pattern)?.fill(`t${n}`) ?? []);
    return [...hits, ...Array.from({ length: normalized.length / 20 + 1 }, (_, n) => `${n}`)];
  };
  const processTerm = (token) => token[0] === "t" && token;
  const index = new MiniSearch({ fields: ["title", "text"], tokenize, processTerm });
  index.addAll(documents.map(({ title, text }, id) => ({ id, title, text })));
  const query = terms.map((_, n) => `t${n}`).join(" ");
  const hits = index.search(query, { tokenize: (text) => text.split(" "), boost: { title: 5 } });
  return [...new Set([...hits.map(({ id }) => documents[id]), ...documents])];
}

// Returns the nodes of `text`, with the terms that match its normalized form highlighted.
function highlightTerms(text) {
  const clusterSpans = [];
  let normalized = "";
  for (const { 0: cluster, index } of text.matchAll(/.[\p{M}\uff9e\uff9f]*/gsu)) {
    normalized += normalizeText(cluster);
    while (clusterSpans.length < normalized.length) clusterSpans.push([index, index + cluster.length]);
  }
  const spans = terms.flatMap(({ pattern }) =>
    [...normalized.matchAll(pattern)].map(({ 0: hit, index }) => [
      clusterSpans[index][0],
      clusterSpans[index + hit.length - 1][1],
    ]),
  );
  return highlightSpans(text, spans);
}

// Normalizing changes offsets, as it replaces "…" by "..." and "ｶﾞ" by "ガ".
function findOriginalOffset(text, normalizedOffset) {
  let [low, high] = [0, text.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (normalizeText(text.slice(0, middle)).length < normalizedOffset) low = middle + 1;
    else high = middle;
  }
  return low;
}

function extractPassage(fullText) {
  const text = fullText.replace(/\s+/g, " ");
  const normalized = normalizeText(text);
  const offsets = terms.map(({ pattern }) => normalized.search(pattern)).filter((n) => n >= 0);
  let offset = offsets.length ? Math.min(...offsets) : 0;
  if (normalized.length !== text.length) offset = findOriginalOffset(text, offset);
  const start = Math.max(0, offset - 40);
  const end = start + (detectLanguage(text) === "ja" ? 130 : 220);
  // `slice` may split a surrogate pair.
  const passage = text.slice(start, end).replace(/\p{Surrogate}/gu, "");
  return (start ? "…" : "") + passage + (end < text.length ? "…" : "");
}

function renderResult({ kind, id, title, text, page, dates, outlet }) {
  const [heading, passage] = [title || id, extractPassage(text)];
  const dateRange = [...new Set([dates[0], dates.at(-1)])].join(" to ");
  const metadata = [KIND_LABELS[kind], dateRange, outlet].filter(Boolean).join(" · ");
  return createElement(
    "li",
    { lang: detectLanguage(heading + passage) },
    createElement("small", { lang: "en" }, metadata),
    createElement("h2", {}, createElement("a", { href: root + page }, highlightTerms(heading))),
    createElement("p", {}, highlightTerms(passage)),
  );
}

async function loadMatches(minCount) {
  const loaded = [];
  while (!isComplete && loaded.length < minCount) {
    const { value, done } = await batches.next();
    isComplete = done;
    if (done) break;
    loaded.push(...value.documents);
    lastDay = value.lastDay;
    statusLine.textContent = `Searching… ${matches.length + loaded.length} so far. ${lastDay}`;
  }
  for (const doc of parameters.order === "best" ? rankDocuments(loaded) : loaded) matches.push(doc);
}

async function showNextPage() {
  const offset = resultList.children.length;
  if (offset + PAGE_SIZE > matches.length) await loadMatches(config.maxRanked);
  resultList.append(...matches.slice(offset, offset + PAGE_SIZE).map(renderResult));
  if (offset) resultList.children[offset]?.querySelector("a").focus();
  const progress = lastDay && `, ${parameters.order === "oldest" ? "up" : "back"} to ${lastDay}`;
  statusLine.textContent = matches.length
    ? formatCount(matches.length, "result") + (isComplete ? "." : ` so far${progress}.`)
    : "No results. Try fewer words, or wider dates.";
}

async function downloadResults() {
  await loadMatches(Infinity);
  statusLine.textContent = `${formatCount(matches.length, "result")}.`;
  const rows = matches.map(({ kind, dates, id, title, text, page }) => {
    return [kind, dates[0], id, title, extractPassage(text), page];
  });
  downloadCsv("search.csv", [["kind", "date", "id", "title", "passage", "page"], ...rows]);
}

async function runAction(action) {
  moreButton.hidden = saveButton.hidden = true;
  try {
    await action();
    moreButton.hidden = isComplete && resultList.children.length === matches.length;
    saveButton.hidden = !matches.length;
  } catch (error) {
    statusLine.textContent = error.message;
  }
}

moreButton.onclick = () => runAction(showNextPage);
saveButton.onclick = () => runAction(downloadResults).then(() => saveButton.focus());
if (terms.length) {
  document.title = `${parameters.q} · ${document.title}`;
  statusLine.textContent = "Searching…";
  runAction(() => {
    batches = findMatches(terms, parseDateRange(parameters), parameters.kind, parameters.order);
    return showNextPage();
  });
} else {
  form.elements.q.focus();
}
