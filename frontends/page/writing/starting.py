"""The first rules in a folder that has none in force."""

from ....interpreter import HouseruleError, find_book, load, shipped_books
from ...authoring.new_books import empty_house_rules, own_book, title_line, write_campaign
from ...files import HOUSE_RULES, refuse_to_overwrite
from ..action import Action
from ..game import Game
from ..views import Reply
from .drafts import own_path


def start(game: Game, action: Action) -> Reply:
    """`name` is a shipped book, one of the folder's files, or nothing. The sample party joins no other sheets."""
    with game.lock:
        game.refresh()
        if not game.has_no_book:
            raise HouseruleError("This folder has rules already.")
        refuse_to_overwrite(rules := own_path(game, HOUSE_RULES))
        if not action.name:
            write_campaign(rules, own_book(title_line(game.folder.name or "My game")), None)
        elif action.name in shipped_books():
            book = find_book(action.name)
            text = empty_house_rules(book, load(book).catalogue.title, game.folder)
            write_campaign(rules, text, None if game.files() else book)
        else:
            book = own_path(game, action.name)
            write_campaign(rules, empty_house_rules(book, book.stem.capitalize(), game.folder), None)
        game.refresh()
        return {"file": HOUSE_RULES}
