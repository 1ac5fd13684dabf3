"""Synonyms that differ between television and the press. The first of each line is canonical."""

_GROUPS = """
    米国 アメリカ合衆国 アメリカ
    英国 イギリス
    仏国 フランス
    独国 ドイツ
    露国 ロシア
    伊国 イタリア
    豪州 オーストラリア
    欧州 ヨーロッパ
    首相 内閣総理大臣 総理大臣 総理
    外相 外務大臣
    財務相 財務大臣
    防衛相 防衛大臣
    法相 法務大臣
    厚労 厚生労働
    国交 国土交通
    文科 文部科学
    経産 経済産業
    農水 農林水産
    衆院 衆議院
    参院 参議院
    安保理 安全保障理事会
    日銀 日本銀行
    日航 日本航空
    全日空 全日本空輸
    原発 原子力発電所
    地裁 地方裁判所
    高裁 高等裁判所
    高校 高等学校
    五輪 オリンピック
    w杯 ワールドカップ
    大リーグ メジャーリーグ
    死去 逝去 急逝 急死 訃報 他界 永眠
    死亡 死者 亡くな 死ぬ
    負傷 けが ケガ 怪我
    火災 火事
    破綻 破たん
    改竄 改ざん
    子供 子ども こども
    容疑 疑い
    辞任 辞意 辞職
    優勝 制覇
    カ月 ヵ月 か月 ヶ月 ケ月
    % パーセント
    キロ キロメートル キログラム
"""

ALIASES = {
    alias.casefold(): canonical
    for canonical, *aliases in map(str.split, _GROUPS.strip().splitlines())
    for alias in aliases
}
