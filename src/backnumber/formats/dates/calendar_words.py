"""The names of months, seasons and weekdays in the main European languages."""

import unicodedata
from functools import lru_cache

# English, German, Dutch, French, Spanish, Portuguese, Italian, Nordic, Polish and Russian.
_MONTHS = (
    "january jan januar janner jaenner januari janvier janv enero ene janeiro gennaio gen"
    " styczen stycznia январь января",
    "february feb febr februar februari fevrier fev fevr febrero fevereiro febbraio"
    " luty lutego февраль февраля",
    "march mar marz maerz mrz maart mrt mars marzo marco marts marzec marca март марта",
    "april apr avril avr abril abr aprile kwiecien kwietnia апрель апреля",
    "may mai mei mayo maio maggio mag maj maja май мая",
    "june jun juni juin junio junho giugno giu czerwiec czerwca июнь июня",
    "july jul juli juillet juil julio julho luglio lug lipiec lipca июль июля",
    "august aug augustus augusti aout agosto ago sierpien sierpnia август августа",
    "september sep sept septembre septiembre setiembre setembro settembre set"
    " wrzesien wrzesnia сентябрь сентября",
    "october oct oktober okt octobre octubre outubro out ottobre ott"
    " pazdziernik pazdziernika октябрь октября",
    "november nov novembre noviembre novembro listopad listopada ноябрь ноября",
    "december dec dezember dez decembre desember diciembre dic dezembro dicembre"
    " grudzien grudnia декабрь декабря",
)
_WEEKDAYS = """
    monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri
    sat sun montag dienstag mittwoch donnerstag freitag samstag sonnabend sonntag maandag dinsdag
    woensdag donderdag vrijdag zaterdag zondag lundi mardi mercredi jeudi vendredi samedi dimanche
    lunes martes miercoles jueves viernes sabado domingo lunedi martedi mercoledi giovedi venerdi
    sabato domenica 月 火 水 木 金 土 日 月曜日 火曜日 水曜日 木曜日 金曜日 土曜日 日曜日
"""
_SEASONS = {
    3: "spring fruhling fruhjahr lente printemps primavera",
    6: "summer sommer zomer ete verano",
    9: "autumn fall herbst herfst automne otono autunno",
    12: "winter christmas hiver invierno inverno",
}
_SEASON_MONTHS = {word: month for month, words in _SEASONS.items() for word in words.split()}
# Common words that are a month only next to a day: "Time Out 1971", "The Smart Set 1921".
AMBIGUOUS_MONTHS = frozenset({"mag", "out", "set", "gen", "ago", "marca", "marco"})
WEEKDAYS = frozenset(_WEEKDAYS.split())


@lru_cache(maxsize=4096)
def fold_accents(text: str) -> str:
    """Remove case and European accents. Japanese voicing marks are preserved."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")


_MONTH_NUMBERS = {
    fold_accents(word): number for number, words in enumerate(_MONTHS, 1) for word in words.split()
}


def parse_month(word: str) -> int:
    """Return 1 to 12, or 0 if `word` is not a month."""
    return _MONTH_NUMBERS.get(fold_accents(word), 0)


def parse_season(word: str) -> int:
    """Return the first month of the season, or 0 if `word` is not a season."""
    return _SEASON_MONTHS.get(fold_accents(word), 0)


def parse_first_month(word: str) -> int:
    """Return the first month of a period such as "Spring", or "Jan" in "Jan-Feb", or else 0."""
    return 0 if fold_accents(word) in AMBIGUOUS_MONTHS else parse_season(word) or parse_month(word)
