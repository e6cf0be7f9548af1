"""Running the Tesseract program."""

import os
import shutil
import subprocess
from functools import cache

from gritner.errors import GritnerError, option

PAGE_SECONDS = 1800
MISSING = (
    "Reading a scan needs the Tesseract program, which is not on the PATH. Install it with "
    "`apt install tesseract-ocr` (Debian, Ubuntu), `brew install tesseract` (macOS) "
    "or `winget install UB-Mannheim.TesseractOCR` (Windows)."
)
_PACKS = {
    "zh": "chi_sim",
    "zh-tw": "chi_tra",
    "nb": "nor",
    "ms": "msa",
    "sh": "hrv",
}  # Not named by their ISO 639-2 code.


class RecognitionError(GritnerError):
    """Tesseract ran, and failed on this image."""


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


@cache
def program() -> str:
    path = shutil.which("tesseract")
    if path is None:
        raise GritnerError(MISSING)
    return path


def run(*arguments: str, image: bytes = b"") -> str:
    """Tesseract's standard output. It gets one thread, because a process for each core is faster."""
    try:
        result = subprocess.run(
            [program(), *arguments],
            input=image,
            capture_output=True,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
            timeout=PAGE_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise RecognitionError(f"Tesseract did not finish in {PAGE_SECONDS} seconds") from error
    if result.returncode:
        raise RecognitionError(f"Tesseract failed: {result.stderr.decode(errors='replace').strip()[-300:]}")
    return result.stdout.decode(errors="replace")


@cache
def version() -> str:
    return run("--version").partition("\n")[0]


@cache
def installed_packs() -> frozenset[str]:
    return frozenset(run("--list-langs").splitlines()[1:])


def _pack_name(language: str) -> str:
    from langcodes import Language

    if language in installed_packs():
        return language
    try:
        return _PACKS.get(language.lower()) or Language.get(language).to_alpha3()
    except (ValueError, LookupError) as error:
        raise GritnerError(f"{option('language')} takes a code such as en or de, not {language!r}") from error


def has_pack(language: str) -> bool:
    return _pack_name(language) in installed_packs()


def missing_pack(language: str) -> str:
    return (
        f"Tesseract has no pack for the language {language!r}. Install it with "
        f"`apt install tesseract-ocr-{_pack_name(language).replace('_', '-')}` (Debian, Ubuntu) "
        "or `brew install tesseract-lang` (macOS)."
    )


def pack_for(language: str) -> str:
    """The name of the installed pack for a code such as en or de, or for a pack's own name such as frk."""
    if not has_pack(language):
        raise GritnerError(missing_pack(language))
    return _pack_name(language)


def recognize(image: bytes, pack: str, *options: str) -> str:
    """The words in an image file's content, as Tesseract's TSV."""
    return run("stdin", "stdout", "-l", pack, *options, "-c", "tessedit_create_tsv=1", image=image)
