"""The optional packages that reading video needs."""

from importlib.util import find_spec
from pathlib import Path

from backnumber.errors import InputError

_HINT = "install it with: pip install 'backnumber[video]' (in a checkout, pip install '.[video]')"


def require_extra() -> None:
    if missing := [name for name in ("av", "onnxruntime", "rapidocr") if not find_spec(name)]:
        raise InputError(
            f"Recordings and frames need the video extra ({', '.join(missing)} missing); {_HINT}"
        )
    find_model_file("det")
    find_model_file("rec")


def find_model_file(task: str) -> Path:
    """Locate a model in rapidocr's wheel, bypassing its loader, which may download files."""
    spec = find_spec("rapidocr")
    if spec and spec.origin:
        file = Path(spec.origin).parent / "models" / f"PP-OCRv6_{task}_small.onnx"
        if file.is_file():
            return file
    raise InputError(f"This rapidocr lacks the PP-OCRv6 models that the video extra has; {_HINT}")
