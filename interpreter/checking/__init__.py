"""Finds every mistake in a book, and puts what the book says into the core language.

| where         | what                                                                          |
| sources.py    | reads the book's files, and those that it uses                                |
| model.py      | what is known of the whole book: its types, fields and definitions            |
| declarations/ | gathers declarations by name, and checks each in turn, from passes.py         |
| bodies/       | statements and expressions; the built-in functions are in functions.py        |
| tables/       | a table's keys, rows and cells, from entries.py                               |
| effects.py    | what may roll, change things or wait, once every body is checked              |
| lints.py      | warnings that need the whole book                                             |
| outside.py    | an expression from outside the book, such as an argument                      |
| report.py     | collects the problems                                                         |

book.py runs them. A part with a mistake becomes INVALID, which fits everywhere, so one mistake gives one message.
Nothing becomes INVALID unless an error has been reported, so a book that passes has none in it.
"""
