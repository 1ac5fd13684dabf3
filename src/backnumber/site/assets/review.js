// The review page: it shows one story at a time, the least certain first.
"use strict";

const [statusLine, panel, card] = ["status", "review", "question"].map((id) =>
  document.getElementById(id),
);
const KEY_ALIASES = { y: "1", arrowright: "j", arrowleft: "k" };
const WITHIN_WORD = /[\p{Lu}\p{Ll}]{2}|\d\d/u;
const CONTENT_WORD = /[\p{Script=Han}\p{Script=Katakana}]{2}|\p{Script=Latin}{4}/u;
const MAX_CACHED_DAYS = 30;
const dayCache = new Map();
const undoStack = [];
let corrections;
let items = [];
let itemIndex = 0;
// Undefined while an item loads, so that no correction applies to an item that is not displayed.
let displayedItem;

async function loadDocument(kind, day, id) {
  if (!dayCache.has(day)) dayCache.set(day, loadData(`newscasts/${day.slice(0, 4)}/${day}.js`));
  if (dayCache.size > MAX_CACHED_DAYS) dayCache.delete(dayCache.keys().next().value);
  return (await dayCache.get(day)).find((doc) => doc.kind === kind && doc.id === id);
}

function loadDocuments({ day, storyId, candidates }) {
  const articles = candidates.map(([date, id]) => loadDocument("article", date, id));
  return Promise.all([loadDocument("story", day, storyId), ...articles]);
}

function highlightTerms(text, terms) {
  const spans = terms.flatMap((term) => {
    let end = 0;
    const prefixes = text.split(term).slice(0, -1);
    return prefixes.map(({ length }) => [end + length, (end += length + term.length)]);
  });
  const isWithinWord = (offset) => offset > 0 && WITHIN_WORD.test(text.slice(offset - 1, offset + 1));
  return highlightSpans(text, spans.filter((span) => !span.some(isWithinWord)));
}

function renderDocument({ id, title, text, page, picture: imageUrl }, terms, ...metadata) {
  const lang = detectLanguage(title + text);
  const link = createElement("a", { href: root + page }, highlightTerms(title || id, terms));
  const excerpt = text.replace(/^(.{300}).+/su, "$1…");
  return [
    createElement("p", { className: "note" }, metadata),
    createElement("h2", { lang }, link),
    imageUrl && createElement("img", { className: "frame", src: root + imageUrl, alt: "Key frame" }),
    createElement("p", { className: "text", lang }, highlightTerms(excerpt, terms)),
  ];
}

// The store has evidence only for the linked article. This is the fallback for other candidates.
function findSharedWords(story, { title, text }) {
  const segmenter = new Intl.Segmenter("ja", { granularity: "word" });
  const words = [...segmenter.segment(story.title)].map(({ segment }) => segment);
  return words.filter((word) => CONTENT_WORD.test(word) && `${title}\n${text}`.includes(word));
}

function renderItem(item, [story, ...articles]) {
  const rows = corrections.get(item) ?? [];
  const hasNoArticle = rows.some((row) => row[3] === null);
  const getTerms = (index) =>
    index === 0 && item.isLinked ? item.terms : findSharedWords(story, articles[index]);
  const candidates = item.candidates.map(([date, id, confidence], index) => {
    const row = rows.find(([, , articleDate, articleId]) => articleDate === date && articleId === id);
    const verdict = row?.[4] ? "confirmed" : row || hasNoArticle ? "rejected" : "";
    const role = index ? "Runner-up" : item.isLinked ? "Linked" : "Nearest, not linked";
    const metadata = [date, articles[index].outlet, verdict && `${row?.[4] ? "✓" : "✗"} ${verdict}`];
    const nodes = renderDocument(
      articles[index],
      getTerms(index),
      createElement("kbd", {}, `${index + 1}`),
      createElement("b", {}, ` ${role}, ${Math.round(100 * confidence)}%`),
      ["", ...metadata.filter(Boolean)].join(" · "),
    );
    return createElement("div", { className: `candidate ${verdict}` }, nodes);
  });
  const metadata = ["TV", item.day, story.outlet, story.id, hasNoArticle && "✓ has no article"];
  const storyNodes = renderDocument(story, getTerms(0), metadata.filter(Boolean).join(" · "));
  card.replaceChildren(createElement("div", {}, storyNodes), createElement("div", {}, candidates));
}

async function showCurrentItem() {
  const item = items[itemIndex];
  displayedItem = undefined;
  if (item) {
    const documents = await loadDocuments(item);
    if (item !== items[itemIndex]) return;
    displayedItem = item;
    renderItem(item, documents);
    if (panel.getBoundingClientRect().top < 0) panel.scrollIntoView();
    if (items[itemIndex + 1]) loadDocuments(items[itemIndex + 1]).catch(() => {});
  } else {
    card.replaceChildren();
  }
  panel.hidden = !items.length;
  panel.querySelector("[data-key='2']").disabled = !item?.candidates[1];
  statusLine.textContent = [
    item && `Story ${itemIndex + 1} of ${items.length.toLocaleString("en")}.`,
    !item && (items.length ? "That was the last story." : "There is nothing to review."),
    `${formatCount(corrections.pending.size, "verdict")} to download.`,
    corrections.hasStorageError && "This browser does not keep them: download them before you leave.",
  ].filter(Boolean).join(" ");
}

function recordCorrection(key) {
  if (!displayedItem) return;
  const { day, storyId, candidates } = displayedItem;
  const buildRow = ([date, id], isConfirmed) => [day, storyId, date, id, isConfirmed];
  const rows = {
    1: [buildRow(candidates[0], true)],
    2: candidates[1] && [buildRow(candidates[0], false), buildRow(candidates[1], true)],
    n: candidates.map((candidate) => buildRow(candidate, false)),
    0: [buildRow([null, null], true)],
  }[key];
  if (!rows) return;
  undoStack.push([itemIndex, corrections.get(displayedItem)]);
  corrections.set(displayedItem, rows);
  itemIndex += 1;
}

function undoCorrection() {
  if (!undoStack.length) return;
  const [index, previousRows] = undoStack.pop();
  itemIndex = index;
  corrections.set(items[index], previousRows);
}

const ACTIONS = new Map([
  ...[..."12n0"].map((key) => [key, recordCorrection]),
  ["j", () => (itemIndex = Math.min(itemIndex + 1, items.length))],
  ["k", () => (itemIndex = Math.max(itemIndex - 1, 0))],
  ["u", undoCorrection],
  ["d", () => corrections.download()],
]);

function showError(error) {
  statusLine.textContent = error.message;
}

// Actions run in sequence, so that each key applies to the item that the previous key loaded.
let queue = startReview().catch(showError);
function enqueueAction(key) {
  queue = queue.then(() => ACTIONS.get(key)(key)).then(showCurrentItem).catch(showError);
}

async function startReview() {
  statusLine.textContent = "Loading…";
  corrections = new Corrections(await loadData("newscasts/verdicts.js"));
  const { first, last } = parseDateRange(restoreForm(document.getElementById("range")));
  const isInRange = (year) => first.slice(0, 4) <= year && year <= last.slice(0, 4);
  const years = statusLine.dataset.years.split(" ").filter(isInRange);
  const rows = await Promise.all(years.map((year) => loadData(`newscasts/${year}/review.js`)));
  const getMargin = ({ candidates }) => Math.abs(candidates[0][2] - 0.5);
  items = rows
    .flat()
    .map(([day, storyId, isLinked, candidates, terms]) => ({ day, storyId, isLinked, candidates, terms }))
    .filter(({ day }) => first <= day && day <= last)
    .sort((a, b) => getMargin(a) - getMargin(b));
  const firstUnreviewed = items.findIndex((item) => !corrections.get(item));
  itemIndex = firstUnreviewed < 0 ? items.length : firstUnreviewed;
  await showCurrentItem();
}

for (const button of document.querySelectorAll("[data-key]")) {
  button.onclick = () => enqueueAction(button.dataset.key);
}
addEventListener("keydown", (event) => {
  const key = KEY_ALIASES[event.key.toLowerCase()] ?? event.key.toLowerCase();
  const isIgnored = event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input");
  if (ACTIONS.has(key) && !isIgnored && !(event.repeat && !"jk".includes(key))) {
    event.preventDefault();
    enqueueAction(key);
  }
});
