"""Corrects OCR confusions between similar characters from their context."""

import re

# An ornament before a Japanese line is often read as a mark.
_ORNAMENT = re.compile(r"^(?:[.,:'`・]+|[\"“”](?!.*[\"”]))\s*(?=[ぁ-鿿])")
_KATAKANA = str.maketrans("口力卜二夕工一—―", "ロカトニタエーーー")
# Between katakana, or leading two of them where no kanji comes before: 人口データ must stay.
_AMONG_KATAKANA = re.compile(
    r"(?<=[ァ-ヺー])[口力卜二夕工一—―](?=[ァ-ヺー])|(?<![一-鿿])[口力卜夕](?=[ァ-ヺー])"
    r"|(?<=[ァ-ヺ]{2})一(?![一-鿿ぁ-ゖ])"
)
_COUNTER = re.compile(r"(?<=\d)力(?=[所国月年])")


def correct_spelling(text: str) -> str:
    text = _ORNAMENT.sub("", " ".join(text.replace("·", "・").split()))
    text = _AMONG_KATAKANA.sub(lambda match: match[0].translate(_KATAKANA), text)
    return _COUNTER.sub("カ", text)
