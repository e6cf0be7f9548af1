"""Looking over labelled data before any time is spent on it."""

from collections import Counter

from gritner.errors import GritnerError
from gritner.progress import log
from gritner.training.corpus import Sentence, word_count

FEW_EXAMPLES = 20
MAX_TYPES = 200
LONG_SENTENCE = 150  # Words.
MIN_REPEATED_WORDS = 4  # Shorter sentences, such as datelines, repeat by chance.


def type_counts(sentences: list[Sentence]) -> Counter[str]:
    return Counter(span.label for sentence in sentences for span in sentence.spans)


def check_data(train: list[Sentence], dev: list[Sentence] | None) -> None:
    """Reports what it finds, and raises GritnerError if training would be in vain."""
    counts = type_counts(train)
    if not train:
        raise GritnerError("The training data has no sentences.")
    if not counts:
        raise GritnerError(
            "The training data has no entities. To make labels from name lists, use gritner label; "
            "to adapt a model to unlabelled text, use gritner harden."
        )
    if len(counts) > MAX_TYPES:
        raise GritnerError(
            f"The training data has {len(counts):,} types of entity, such as {next(iter(counts))!r}, and the "
            f"limit is {MAX_TYPES}. Is the wrong column being read as the label?"
        )
    listed = ", ".join(f"{label} {count:,}" for label, count in counts.most_common())
    log.info(f"Training data: {len(train):,} sentences, {word_count(train):,} words. Entities: {listed}.")
    if few := [label for label, count in counts.items() if count < FEW_EXAMPLES]:
        log.warning(f"Types with under {FEW_EXAMPLES} examples are hard to learn: {', '.join(few)}.")
    spellings = Counter(label.casefold() for label in counts)
    if twins := sorted(label for label in counts if spellings[label.casefold()] > 1):
        log.warning(f"These types differ only in letter case, and are learnt apart: {', '.join(twins)}.")
    if not any("O" in sentence.tags for sentence in train):
        log.warning("Every word is labelled as an entity, so the model will find one in every word.")
    if long := sum(len(sentence.tokens) > LONG_SENTENCE for sentence in train):
        log.info(f"Sentences of over {LONG_SENTENCE} words, which are read in overlapping windows: {long:,}.")
    if dev is not None:
        _check_dev(train, dev, counts)


def _check_dev(train: list[Sentence], dev: list[Sentence], counts: Counter[str]) -> None:
    dev_counts = type_counts(dev)
    if not dev_counts.keys() & counts.keys():
        raise GritnerError(
            f"The dev data has none of the training data's types ({', '.join(counts)}), so it cannot "
            "choose a checkpoint. Give other dev data, or none."
        )
    if unseen := sorted(dev_counts.keys() - counts.keys()):
        log.warning(f"Types that only the dev data has will count as missed: {', '.join(unseen)}.")
    texts = {sentence.text for sentence in train if len(sentence.tokens) >= MIN_REPEATED_WORDS}
    if shared := sum(sentence.text in texts for sentence in dev):
        log.warning(
            f"{shared:,} of {len(dev):,} dev sentences are also in the training data, which flatters scores."
        )
