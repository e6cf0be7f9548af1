"""Tag a messy text with and without repair, side by side."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

import gritner

MESSY = [
    "Angela Merkle met Barak Obsma in Berlim on Mondya.",
    "we flew from new york to lisbon and met maria at the airprot",
    "The Europaen Cornmission fined Micrsoft, its spokesrnan said in Brusse1s.",
    "Dr. Okonkwo-Hale left theUnited Nations for a post in Nai robi.",
]


def found(document: gritner.Document) -> Text:
    lines = []
    for entity in document.entities:
        meant = f" → {entity.normalized}" if entity.normalized != entity.text else ""
        lines.append(Text.assemble((f"{entity.label:5}", "cyan"), entity.text, (meant, "green")))
    return Text("\n").join(lines)


table = Table("Text", "Without repair", "With repair", show_lines=True)
plain, repairing = gritner.load(repair=False), gritner.load()
for text in MESSY:
    table.add_row(Text(text), found(plain(text)), found(repairing(text)))
Console().print(table)
