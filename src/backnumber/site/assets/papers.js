// Loads an article's text from the day's search block when its <details> is first opened.
"use strict";

const list = document.querySelector("[data-text]");
let documents;

async function loadArticleText({ target: details }) {
  if (details.querySelector("p")) return;
  const paragraph = details.appendChild(createElement("p", { className: "text" }));
  const anchor = `#${details.closest("article").id}`;
  try {
    documents ??= loadData(list.dataset.text);
    const isTarget = ({ kind, page }) => kind === "article" && page.endsWith(anchor);
    paragraph.append((await documents).find(isTarget).text);
  } catch (error) {
    paragraph.append(error.message);
  }
}

function openTarget() {
  const details = document.getElementById(location.hash.slice(1))?.querySelector("article details");
  if (details) details.open = true;
}

list.addEventListener("toggle", loadArticleText, { capture: true });
addEventListener("hashchange", openTarget);
openTarget();
