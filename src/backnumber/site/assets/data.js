// Functions that the pages' scripts share. They insert text only as text nodes, never as HTML.
"use strict";

const root = document.body.dataset.root;

// The JSONP callback of data scripts. A page at a file: URL cannot call `fetch`.
function deliver(value) {
  document.currentScript.value = value;
}

function loadData(url) {
  return new Promise((resolve, reject) => {
    const script = createElement("script", { src: root + url });
    script.onload = () => resolve(script.value);
    script.onerror = () => reject(new Error(`${url} could not be loaded. Reload the page.`));
    document.head.appendChild(script).remove();
  });
}

function createElement(tagName, properties, ...children) {
  const element = Object.assign(document.createElement(tagName), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

function detectLanguage(text) {
  return /[\u3040-\u30ff\u4e00-\u9fff]/.test(text) ? "ja" : "en";
}

function formatCount(count, noun) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : `${noun}s`}`;
}

// Returns the nodes of `text`, with each [start, end] of `spans` in a <mark> element.
function highlightSpans(text, spans) {
  const nodes = [];
  let offset = 0;
  for (const [start, end] of [...spans].sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
    if (end <= offset) continue;
    const mark = createElement("mark", {}, text.slice(Math.max(start, offset), end));
    nodes.push(text.slice(offset, start), mark);
    offset = end;
  }
  return [...nodes, text.slice(offset)];
}

// Fills `form` from the query string, and returns its values.
function restoreForm(form) {
  for (const [name, value] of new URLSearchParams(location.search)) {
    const field = form.elements.namedItem(name);
    if (field) field.value = value;
    if (field?.selectedIndex < 0) field.selectedIndex = 0;
  }
  return Object.fromEntries(new FormData(form));
}

// Each of `from` and `to` is a day, a month, a year or empty.
function parseDateRange({ from, to }) {
  const parseDay = (text, defaults) => {
    const date = text.normalize("NFKC").trim().replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3");
    if (!date) return defaults.join("-");
    const parts = /^(\d{4})(?:[-/.年](\d\d?)(?:[-/.月](\d\d?))?)?[年月日]?$/.exec(date)?.slice(1);
    if (!parts || parts[1] > 12 || parts[2] > 31) {
      throw new Error(`“${text}” is no date. Write 1998-03-04, 1998-03 or 1998.`);
    }
    return parts.map((part, index) => part?.padStart(2, "0") ?? defaults[index]).join("-");
  };
  const [first, last] = [parseDay(from, ["0000", "01", "01"]), parseDay(to, ["9999", "12", "31"])];
  if (first > last) throw new Error("The first date is after the last. Swap them.");
  return { first, last, isBounded: Boolean(from.trim() || to.trim()) };
}

// Like the site's other CSV files, it has a byte order mark for Excel, and escapes formulas.
function downloadCsv(fileName, rows) {
  const formatCell = (value) => {
    const text = String(value ?? "").replace(/^'*[=+\-@\t\r]/, "'$&");
    return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const lines = rows.map((row) => `${row.map(formatCell).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  createElement("a", { href, download: fileName }).click();
}
