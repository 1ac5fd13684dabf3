"""Distinguishes titles from name tags, clocks and logos by size, position and duration."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from statistics import median

from backnumber.align.readers.video.transcript import Telop, Transcript

CLOCK = re.compile(r"(?:午[前後]|[ap]m)? ?\d\d? ?[:：] ?\d\d(?::\d\d)? ?(?:[ap]m)?", re.I)
_SPEECH = re.compile(r"「[^「」]*」|[\"“][ -~]*[\"”]?|.*[。｡]", re.S)
_NAME_TAG = re.compile(
    r".*(?:さん|記者|アナウンサー|キャスター|[リレ]ポーター|特派員|解説委員|予報士|提供|資料映像)"
    r"(?: ?[(（]\d+歳?[)）])?",
    re.S,
)
_MIN_TITLE_LENGTH, _MAX_SLOT_SIZE_RATIO, _MAX_BLOCK_SIZE_RATIO = 5, 1.3, 1.4
_MIN_LOGO_TIME_FRACTION, _MAX_LOGO_WIDTH, _MAX_STORY_SECONDS = 0.6, 0.2, 900


def remove_logos(transcript: Transcript) -> list[Telop]:
    """A logo keeps its position for most of the programme, but so does a short clip's title."""
    by_position = defaultdict(list)
    for telop in transcript.telops:
        by_position[telop.text.replace(" ", ""), round(telop.box.top * 5)].append(telop)
    logos = []
    for occurrences in by_position.values():
        seconds = sum(other.end - other.start for other in occurrences)
        min_seconds = 10 if occurrences[0].box.width < _MAX_LOGO_WIDTH else _MAX_STORY_SECONDS
        if seconds >= max(min_seconds, _MIN_LOGO_TIME_FRACTION * transcript.seconds):
            logos.append(occurrences[0])
    lines = [telop for telop in transcript.telops if CLOCK.fullmatch(telop.text) is None]
    # The short line of a clip's title is not a logo.
    logos = [
        logo
        for logo in logos
        if not CLOCK.fullmatch(logo.text)
        and not any(
            line.box.width >= _MAX_LOGO_WIDTH and _are_same_block(line, logo) for line in lines
        )
    ]
    return [
        telop
        for telop in transcript.telops
        if not any(
            telop.box.fraction_inside(logo.box) > 0.5 and compute_similarity(telop, logo) > 0.5
            for logo in logos
        )
    ]


def merge_into_blocks(telops: Sequence[Telop]) -> list[Telop]:
    """Merge adjacent telops of equal size and time span into one text with line breaks."""
    groups: list[list[Telop]] = []
    recent: list[list[Telop]] = []
    for telop in sorted(telops, key=lambda other: (other.start, other.box.top)):
        recent = [group for group in recent if group and telop.start - group[0].start < 2]
        adjacent = [
            group for group in recent if any(_are_same_block(other, telop) for other in group)
        ]
        merged = [*(other for group in adjacent for other in group), telop]
        for group in adjacent:
            group.clear()
        groups.append(merged)
        recent.append(merged)
    return sorted(
        (_merge_group(group) for group in groups if group), key=lambda b: (b.start, b.box.top)
    )


def select_titles(candidates: Sequence[Telop]) -> list[Telop]:
    """Select the most prominent slot: a programme shows titles at one position and size."""
    slots: list[list[Telop]] = []
    for block in filter(is_title_candidate, candidates):
        if slot := next((slot for slot in slots if _shares_slot(slot, block)), None):
            slot.append(block)
        else:
            slots.append([block])
    if not slots:
        return []
    # A slot that is used once, as for the programme's name, is less likely than a regular one.
    best_slot = max(
        slots, key=lambda slot: median(map(compute_prominence, slot)) * min(len(slot), 4) ** 0.5
    )
    median_prominence = median(map(compute_prominence, best_slot))
    selected = [block for block in best_slot if compute_prominence(block) > 0.2 * median_prominence]
    other_titles = [
        block
        for slot in slots
        if slot is not best_slot
        for block in slot
        if compute_prominence(block) > 0.8 * median_prominence
        and not any(other.start - 1 < block.start < other.end - 1 for other in selected)
    ]
    return sorted(selected + other_titles, key=lambda block: block.start)


def is_title_candidate(block: Telop) -> bool:
    return len(re.findall(r"[^\W\d]", block.text)) >= _MIN_TITLE_LENGTH - 2 and (
        len(block.text) >= _MIN_TITLE_LENGTH and not CLOCK.fullmatch(block.text)
    )


def compute_prominence(block: Telop) -> float:
    """size · √characters · √seconds, with a penalty for speech and name tags."""
    text = block.text.replace("\n", " ")
    penalty = 0.3 if _SPEECH.fullmatch(text) or _NAME_TAG.fullmatch(text) else 1
    seconds = min(60, max(0.5, block.end - block.start))
    return float(penalty * block.size * (min(len(text), 20) * seconds) ** 0.5)


def compute_similarity(first: Telop, second: Telop) -> float:
    return SequenceMatcher(None, "".join(first.text.split()), "".join(second.text.split())).ratio()


def _shares_slot(slot: list[Telop], block: Telop) -> bool:
    return _have_similar_size(median(other.size for other in slot[-9:]), block.size) and any(
        other.box.overlap_width(block.box) > 0.5 * min(other.box.width, block.box.width)
        and other.box.overlap_height(block.box) > 0.6 * min(other.box.height, block.box.height)
        for other in slot[-3:]
    )


def _have_similar_size(first: float, second: float) -> bool:
    return max(first, second) < _MAX_SLOT_SIZE_RATIO * min(first, second)


def _are_same_block(first: Telop, second: Telop) -> bool:
    if abs(first.start - second.start) > 1.1 or abs(first.end - second.end) > 1.7:
        return False
    if CLOCK.fullmatch(first.text) or CLOCK.fullmatch(second.text):
        return False
    size = min(first.size, second.size)
    if _are_same_row(first, second):
        is_near = first.box.overlap_width(second.box) > -0.6 * size
        is_near &= len(first.text) > 1 and len(second.text) > 1
    else:
        is_near = first.box.overlap_height(second.box) > -0.7 * size and (
            first.box.overlap_width(second.box) > 0.5 * min(first.box.width, second.box.width)
        )
    if len(first.text) == len(second.text) == 1:  # one character's size is unreliable
        return is_near
    return is_near and max(first.size, second.size) < _MAX_BLOCK_SIZE_RATIO * size


def _are_same_row(first: Telop, second: Telop) -> bool:
    return first.box.overlap_height(second.box) > 0.6 * min(first.box.height, second.box.height)


def _merge_group(group: list[Telop]) -> Telop:
    rows: list[list[Telop]] = []
    box = group[0].box
    for telop in sorted(group, key=lambda member: member.box.top):
        box = box.union(telop.box)
        if rows and _are_same_row(rows[-1][0], telop):
            rows[-1].append(telop)
        else:
            rows.append([telop])
    texts = [
        " ".join(part.text for part in sorted(row, key=lambda part: part.box.left)) for row in rows
    ]
    text = ("" if max(map(len, texts)) == 1 else "\n").join(texts)  # 中 above 継 is one word
    start, end = min(member.start for member in group), max(member.end for member in group)
    return Telop(text, start, end, box, median(member.size for member in group))
