"""Words that tell one episode of a running story from the next."""

from backnumber.text.searchable import build_searcher, normalize_for_search

# A line is one kind of story, and its episodes are parted by bars.
_COURSES = """
    捜索|逮捕 arrest|送検|起訴 indict|初公判|求刑|判決 verdict|控訴 上告 appeal|確定|釈放 保釈 出所
    告示 公示|出馬 立候補|当選 再選 初当選 elected|就任|辞任 退任 resign
    提出|審議|可決|成立|施行
    開幕|予選|準々決勝|準決勝|優勝|閉幕
    不明 missing|救助 救出 rescued|遺体
    運休 見合わせ 停止 中止 休止|再開 復旧 解除 resume
    発生|接近|上陸
    入院|退院|死去|葬儀 告別式 通夜
    打ち上げ|延期|帰還 着陸
    提訴|和解
"""
_EPISODE_OF = {
    normalize_for_search(word): (course, episode)
    for course, line in enumerate(_COURSES.strip().splitlines())
    for episode, words in enumerate(line.split("|"))
    for word in words.split()
}
_words_in = build_searcher(_EPISODE_OF)

Episodes = frozenset[tuple[int, int]]


def episodes_in(text: str) -> Episodes:
    """Each course, and episode of it, that searchable text names."""
    return frozenset(_EPISODE_OF[word] for word in _words_in(text))


def disagree(first: Episodes, second: Episodes) -> bool:
    """Whether both name episodes of one course, but none in common."""
    courses = {course for course, _ in first} & {course for course, _ in second}
    return bool(courses - {course for course, _ in first & second})
