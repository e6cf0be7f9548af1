"""Telling the user what did not come through unchanged."""

from collections import Counter

from gritner.progress import log


class Notes(Counter[str]):
    """Counts of what a reader or writer had to adjust or leave out."""

    def report(self, place: object) -> None:
        for note, count in (+self).items():
            log.warning("%s: %s: %s", place, note, f"{count:,}")
