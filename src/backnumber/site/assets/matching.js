// Finding the matches of a query. This mirrors terms.py and bloom_filter.py in site/search.
"use strict";

const MAX_SHARDS_PER_PERIOD = 8;
const BLOCKS_PER_BATCH = 8;
const config = JSON.parse(document.getElementById("config").textContent);
const { letter, suffixes } = config.patterns;
const accented = new RegExp(config.patterns.accented, "g");

function normalizeText(text) {
  const removeAccent = (character) => character.normalize("NFD")[0];
  return text.normalize("NFKC").replace(accented, removeAccent).toLowerCase();
}

function parseQuery(query) {
  const getClass = (character) => [letter, "[0-9]"].find((source) => RegExp(source).test(character));
  const matches = normalizeText(query).matchAll(RegExp(config.patterns.term, "g"));
  return [...matches].flatMap(([, phrase, word = ""]) => {
    const isStemmed = RegExp(`${letter}$`).test(word);
    const stem = word.replace(RegExp(`(?<=.{3})(?:${suffixes})$`, "u"), "");
    const literals = isStemmed ? [stem] : (phrase ?? word).match(/\S+/g);
    if (!literals) return [];
    const [firstClass, lastClass] = [literals[0][0], literals.at(-1).at(-1)].map(getClass);
    const parts = [
      firstClass && `(?<!${firstClass})`,
      literals.map((literal) => literal.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("\\s+"),
      isStemmed && `(?:${suffixes})?`,
      lastClass && `(?!${lastClass})`,
    ];
    return { literals, pattern: RegExp(parts.filter(Boolean).join(""), "g") };
  });
}

// Returns the hashes of the longest n-grams first, as they are the most selective.
function hashLiterals(literals) {
  const multiply = (value) => Math.imul(value, 0x9e3779b1) >>> 0;
  const rehash = (hash) => multiply(hash ^ (hash >>> 15));
  const [hashes3, hashes6, hashes9] = [[], [], []];
  for (const bytes of literals.map((literal) => new TextEncoder().encode(literal))) {
    for (const [start, byte] of bytes.entries()) {
      if ((byte & 0xc0) === 0x80) continue;
      let hash = 0;
      for (const [index, hashes] of [hashes3, hashes6, hashes9].entries()) {
        const offset = start + 3 * index;
        if (offset + 3 > bytes.length) break;
        const trigram = bytes[offset] | (bytes[offset + 1] << 8) | (bytes[offset + 2] << 16);
        hash = multiply(hash ^ trigram);
        hashes.push(hash);
      }
    }
  }
  const rehashed = hashes6.flatMap((hash) => [rehash(hash), rehash(rehash(hash))]);
  return [...new Set([...hashes9, ...hashes6, ...rehashed, ...hashes3])];
}

// Returns the [day, url] of each of a period's blocks whose Bloom filter might contain `hashes`.
async function findCandidateBlocks({ folder: directory, parts: shardCount }, hashes) {
  const getShardIndex = (hash) => Math.floor((hash / 2 ** 32) * shardCount);
  const allIndices = hashes.length ? [...new Set(hashes.map(getShardIndex))] : [0];
  const shardIndices = allIndices.slice(0, MAX_SHARDS_PER_PERIOD);
  const shards = await Promise.all(
    shardIndices.map((shardIndex) => loadData(`${directory}/${shardIndex}-of-${shardCount}.js`)),
  );
  const mightContain = (_, rowIndex) =>
    shardIndices.every((shardIndex, index) => {
      const bits = atob(shards[index][rowIndex][2]);
      const bitCount = bits.length * 8;
      return hashes.every((hash) => {
        if (getShardIndex(hash) !== shardIndex) return true;
        const bitIndex = Math.floor((hash / 2 ** 32) * shardCount * bitCount) % bitCount;
        return bits.charCodeAt(bitIndex >> 3) & (128 >> (bitIndex & 7));
      });
    });
  return shards[0].filter(mightContain);
}

// Yields the matching documents of each batch of blocks: overviews first, then days in `order`.
async function* findMatches(terms, { first, last, isBounded }, kind, order) {
  const hashes = hashLiterals(terms.flatMap((term) => term.literals));
  const applyOrder = (items) => (order === "oldest" ? items : [...items].reverse());
  const isInRange = (day) => first <= day && day <= last;
  const overlapsRange = (period) => period.first && period.first <= last && period.last >= first;
  const periods = [
    ...config.periods.filter((period) => !period.first && ["", "overview"].includes(kind)),
    ...(kind === "overview" ? [] : applyOrder(config.periods.filter(overlapsRange))),
  ];
  const isMatch = (doc) => {
    if ((kind && doc.kind !== kind) || (isBounded && !doc.dates.some(isInRange))) return false;
    const text = normalizeText(`${doc.title}\n${doc.text}`);
    return terms.every(({ pattern }) => text.search(pattern) >= 0);
  };
  for (const period of periods) {
    let blocks = await findCandidateBlocks(period, hashes);
    if (period.first) blocks = applyOrder(blocks.filter(([day]) => isInRange(day)));
    while (blocks.length) {
      const batch = blocks.splice(0, BLOCKS_PER_BATCH);
      const documents = await Promise.all(batch.map(([, url]) => loadData(url)));
      yield { documents: documents.flat().filter(isMatch), lastDay: batch.at(-1)[0] };
    }
  }
}
