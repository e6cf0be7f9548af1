"""Files with markup around their text: Word, HTML, Markdown, TEI, mail and CoNLL-U."""
