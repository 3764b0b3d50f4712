"""The editor's requests. Nothing is kept between them: each carries the unsaved text that it is about.

- `saving`: rule files from the disk and back.
- `drafts`: the book with unsaved text in it, for forms and odds.
- `open_file`: the file that a request is about, as the language server's analysis sees it.
- `analysing`, `examples`: what is shown of the text.
- `editing`, `pasting`: what is written into it. The page makes the edit, so that it can be undone.
- `starting`: the first rules in a folder.
"""
