"""Books by name or path, checked afresh or taken from the cache."""

from .book import Book
from .shelf import BookName, find_book


def load(book: BookName) -> Book:
    """A shipped book by name, or a file or folder. Raises `BookError`, with the problems that `check` lists."""
    return Book.read(find_book(book))


def load_cached(book: BookName) -> Book:
    """As `load`, for a short-lived process. The book is kept in the user's cache folder."""
    from .caching import cached

    path = find_book(book)
    return cached("book", f"{path}|{path.absolute()}", lambda: (Book.read(path), None))[0]
