"""Made-up names from all over the world, in the Latin script."""

import random
from functools import cache

import regex
from faker import Faker

from gritner.segment import split_words

LOCALES = """az_AZ cs_CZ da_DK de_DE en_GB en_IE en_IN en_KE en_NG en_NZ en_PK en_TH en_US es_ES es_MX et_EE
    fi_FI fr_DZ fr_FR ga_IE ha_NG hr_HR hu_HU id_ID ig_NG it_IT ja_JP lt_LT nl_NL no_NO pl_PL pt_BR ro_RO
    sv_SE sw tr_TR tw_GH uz_UZ vi_VN yo_NG zh_CN zu_ZA""".split()  # noqa: SIM905
HOME_LOCALES = {"en": "en_GB", "de": "de_DE", "fr": "fr_FR", "es": "es_ES", "it": "it_IT", "nl": "nl_NL"}
HOME_LOCALES |= {"pt": "pt_BR", "da": "da_DK", "sv": "sv_SE"}
_LATIN = regex.compile(r"\p{Lu}[\p{Latin}' -]+")


@cache
def faker(locale: str) -> Faker:
    made = Faker(locale, use_weighting=False)
    made.seed_instance(0)
    return made


def person(rng: random.Random, language: str) -> tuple[list[str], list[str]]:
    """A forename and a surname, a third of them at home in the language."""
    while True:
        made = faker(HOME_LOCALES[language] if rng.random() < 1 / 3 else rng.choice(LOCALES))
        kind = "romanized_name" if hasattr(made, "romanized_name") else "name"
        first, last = getattr(made, f"first_{kind}")(), getattr(made, f"last_{kind}")()
        if _LATIN.fullmatch(first) and _LATIN.fullmatch(last):
            return split_words(first), split_words(last)


def shortened(forename: str, rng: random.Random) -> str:
    """Its initial, or its first letters with or without its last, as old print has it."""
    return (
        rng.choice([forename[0], forename[0], forename[: rng.randint(1, 3)] + forename[-1], forename[:3]])
        + "."
    )
