"""Words that mark a topic: its headings, its keywords and, for common headings, these."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from backnumber.overview.algorithms.template import Template
from backnumber.text.words import extract_stems

_USUAL = """
    symptoms signs presentation: symptom sign feature pain fever characterized experience develop
    cause etiology: cause mutation gene risk infection trigger inherited
    genetics inheritance: gene mutation inherited autosomal chromosome
    diagnosis: diagnose test exam scan biopsy detect
    treatment management therapy: treat therapy medicine medication drug surgery cure manage
    prevention: prevent vaccine avoid
    prognosis outlook: prognosis outlook survival expectancy recover fatal
    epidemiology prevalence frequency: prevalence incidence estimated worldwide newborns population
    history: century founded war ancient historic established empire settled
    name etymology: named derives meaning word
    geography: located lies river mountain coast border lake hill north south
    climate: climate temperature rain winter summer snow
    demographics population people: population inhabitants census ethnic religion language
    economy: economy industry trade export company employ tourism farm income
    government politics: government elect council parliament party mayor minister
    transport transportation: road railway airport ferry bus port highway
    education: school university college student studied graduated degree
    culture: festival museum music art theatre cuisine tradition
    wildlife nature ecology: species bird plant forest animal habitat
    early childhood: born grew childhood father mother parents school
    career: worked joined appointed career served elected published
    personal family: married wife husband children son daughter divorced
    awards honours honors: award prize won medal honour
    relations: diplomatic embassy relations treaty
    religion: church religion muslim christian
    tourism: tourist visitor hotel attraction
    death: died death funeral buried
    歴史 沿革: 世紀 時代 戦争 成立 独立 創立 王朝
    地理: 位置 面積 山 川 湖 島 海 国境
    気候: 気候 気温 降水 雨 雪
    経済 産業: 経済 産業 輸出 企業 農業 漁業 観光
    政治: 政府 選挙 議会 首相 大統領 政党
    交通: 鉄道 道路 空港 港 バス 駅 航路
    国民 住民 人口: 人口 民族 言語 宗教
    文化: 祭 音楽 料理 文学 伝統
    生涯 経歴: 生まれ 卒業 就任 入社 死去
    症状: 症状 痛み 発熱
    原因: 原因 感染 遺伝
    治療: 治療 薬 手術
"""
# Stems that share so many letters are one word: "treat" and "treatment".
_ROOT = 5


def cue_counts(template: Template, texts: Sequence[Sequence[str]]) -> NDArray[np.float64]:
    """Texts by topics: how many different cues of the topic stand among the text's stems."""
    by_root = _cues(template)
    counts = np.zeros((len(texts), len(template)))
    for row, text in enumerate(texts):
        for word in set(text):
            cues = by_root.get(word[:_ROOT], ())
            for topic in {t for cue, t in cues if word.startswith(cue) or cue.startswith(word)}:
                counts[row, topic] += 1
    return counts


def names_a_topic(word: str) -> bool:
    return any(set(extract_stems(word)) & set(names) for names, _ in _usual())


@cache
def _usual() -> list[list[list[str]]]:
    return [
        [extract_stems(half) for half in line.split(":")] for line in _USUAL.strip().splitlines()
    ]


@lru_cache(maxsize=4)
def _cues(template: Template) -> dict[str, list[tuple[str, int]]]:
    by_root = defaultdict(list)
    for number, topic in enumerate(template):
        heading = set(extract_stems(topic.heading))
        cues = heading | set(extract_stems(" ".join(topic.keywords)))
        cues |= {cue for names, more in _usual() if heading & set(names) for cue in more}
        for cue in cues:
            by_root[cue[:_ROOT]].append((cue, number))
    return dict(by_root)
