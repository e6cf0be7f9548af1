"""Dev F1 against minutes of training, beside a plain Hugging Face fine-tune of the same encoder."""

import shutil
import time
from pathlib import Path

import corpora
import numpy as np
import transformers
from common import options
from runs import Bench, finished, record

import gritner

ENCODER = "roberta-base"
SCORED = slice(None, None, 4)  # The dev documents.


def plain_curve(bench: Bench, train: list[gritner.Document], dev: Path, epochs: float) -> list[list[float]]:
    """The settings of transformers' own token-classification example, with batches of like length."""
    sentences = [
        (document.token_texts(tokens), tags)
        for document in train
        for tokens, tags in zip(document.sentences, corpora.tags_of(document), strict=True)
    ]
    names = sorted({tag for _, tags in sentences for tag in tags})
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER, add_prefix_space=True)
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        ENCODER, id2label=dict(enumerate(names))
    )

    def example(words: list[str], tags: list[str]) -> dict:
        encoding = tokenizer(words, is_split_into_words=True, truncation=True)
        owners = encoding.word_ids()
        is_first = [
            word is not None and word != before for word, before in zip(owners, [None, *owners], strict=False)
        ]
        labels = [
            names.index(tags[word]) if first else -100 for word, first in zip(owners, is_first, strict=True)
        ]
        return {**encoding, "labels": labels}

    points: list[list[float]] = []

    class Scoring(transformers.TrainerCallback):
        """Its own time is not counted."""

        started = time.monotonic()

        def on_step_end(
            self, _: object, state: transformers.TrainerState, *__: object, **___: object
        ) -> None:
            if state.global_step >= np.ceil(state.max_steps * (len(points) + 1) / 4):
                paused = time.monotonic()
                model.save_pretrained(folder := bench.work / "plain")
                tokenizer.save_pretrained(folder)
                points.append([round((paused - self.started) / 60, 2), bench.f1(folder, dev, repair=False)])
                self.started += time.monotonic() - paused

    settings = transformers.TrainingArguments(
        bench.work / "trainer",
        num_train_epochs=epochs,
        per_device_train_batch_size=16,
        train_sampling_strategy="group_by_length",
        save_strategy="no",
        disable_tqdm=True,
    )
    collator = transformers.DataCollatorForTokenClassification(tokenizer)
    data = [example(*sentence) for sentence in sentences]
    transformers.Trainer(model, settings, collator, data, callbacks=[Scoring()]).train()
    return points


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--work", type=Path, required=True, help="a folder for noisy data and models")
    parser.add_argument("--epochs", type=float, default=3, help="of the plain fine-tune")
    parser.add_argument(
        "--shares", type=float, nargs="+", default=[0.1, 0.25, 0.5], help="of its time, for ours"
    )
    parser.add_argument("--documents", type=int, help="train on only the first so many")
    arguments = parser.parse_args()
    bench = Bench(arguments.data, arguments.work, None)
    train = list(gritner.read(bench.file("conll03", "typos0.2", "train")))[: arguments.documents]
    gritner.write(
        list(gritner.read(bench.file("conll03", "typos0.2", "dev")))[SCORED], dev := bench.work / "dev.conll"
    )
    if (name := f"curve plain, {len(train)} documents, {arguments.epochs:g} epochs") not in finished():
        record(name, {"points": plain_curve(bench, train, dev, arguments.epochs)})
    for share in arguments.shares:
        minutes = round(share * finished()[name]["points"][-1][0], 1)
        if (title := f"curve ours, {len(train)} documents, {minutes:g} minutes") not in finished():
            report = gritner.train(train, folder := bench.work / "ours", encoder=ENCODER, minutes=minutes)
            record(title, {"points": [[report["minutes"], bench.f1(folder, dev)]]})
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
